//! The element names that some step treats specially, and constant sets of them.

macro_rules! tags {
    ($($variant:ident $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Tag {
            /// Any other element, or a node that is not an element.
            Other,
            $($variant,)*
        }

        impl Tag {
            pub const COUNT: usize = 1 + [$(Self::$variant),*].len();

            /// The tag with this lower-case name.
            pub fn named(name: &[u8]) -> Self {
                match name {
                    $($name => Self::$variant,)*
                    _ => Self::Other,
                }
            }

            /// The tag's name; empty for [`Tag::Other`].
            pub fn name(self) -> &'static str {
                const NAMES: [&str; Tag::COUNT] = ["", $(ascii($name)),*];
                NAMES[self as usize]
            }
        }
    };
}

tags! {
    A b"a", Abbr b"abbr", Address b"address", AnnotationXml b"annotation-xml", Applet b"applet", Area b"area",
    Article b"article", Aside b"aside", Audio b"audio", B b"b", Base b"base", Basefont b"basefont",
    Bdo b"bdo", Bgsound b"bgsound", Big b"big", Blockquote b"blockquote", Body b"body", Br b"br",
    Button b"button", Canvas b"canvas", Caption b"caption", Center b"center", Cite b"cite", Code b"code",
    Col b"col", Colgroup b"colgroup", Command b"command", Data b"data", Datalist b"datalist", Dd b"dd",
    Del b"del", Desc b"desc", Details b"details", Dfn b"dfn", Dialog b"dialog", Dir b"dir", Div b"div",
    Dl b"dl", Dt b"dt", Em b"em", Embed b"embed", Fieldset b"fieldset", Figcaption b"figcaption",
    Figure b"figure", Font b"font", Footer b"footer", ForeignObject b"foreignobject", Form b"form",
    Frame b"frame", Frameset b"frameset", H1 b"h1", H2 b"h2", H3 b"h3", H4 b"h4", H5 b"h5", H6 b"h6",
    Head b"head", Header b"header", Hgroup b"hgroup", Hr b"hr", Html b"html", I b"i", Iframe b"iframe",
    Image b"image", Img b"img", Input b"input", Ins b"ins", Isindex b"isindex", Kbd b"kbd", Keygen b"keygen",
    Label b"label", Li b"li", Link b"link", Listing b"listing", Main b"main", Malignmark b"malignmark",
    Mark b"mark", Marquee b"marquee", Math b"math", Menu b"menu", Menuitem b"menuitem", Meta b"meta",
    Meter b"meter", Mglyph b"mglyph", Mi b"mi", Mn b"mn", Mo b"mo", Ms b"ms", Mtext b"mtext", Nav b"nav",
    Nobr b"nobr", Noembed b"noembed", Noframes b"noframes", Noscript b"noscript", Object b"object", Ol b"ol",
    Optgroup b"optgroup", Opt b"option", Output b"output", P b"p", Param b"param", Picture b"picture",
    Plaintext b"plaintext", Pre b"pre", Progress b"progress", Q b"q", Rb b"rb", Rp b"rp", Rt b"rt",
    Rtc b"rtc", Ruby b"ruby", S b"s", Samp b"samp", Script b"script", Search b"search", Section b"section",
    Select b"select", Small b"small", Source b"source", Span b"span", Strike b"strike", Strong b"strong",
    Style b"style", Sub b"sub", Summary b"summary", Sup b"sup", Svg b"svg", Table b"table", Tbody b"tbody",
    Td b"td", Template b"template", Textarea b"textarea", Tfoot b"tfoot", Th b"th", Thead b"thead",
    Time b"time", Title b"title", Tr b"tr", Track b"track", Tt b"tt", U b"u", Ul b"ul", Var b"var",
    Video b"video", Wbr b"wbr", Xmp b"xmp",
}

const fn ascii(name: &'static [u8]) -> &'static str {
    match str::from_utf8(name) {
        Ok(name) => name,
        Err(_) => panic!("tag names are ASCII"),
    }
}

#[derive(Clone, Copy)]
pub struct TagSet([bool; Tag::COUNT]);

impl TagSet {
    pub const fn of(tags: &[Tag]) -> Self {
        Self([false; Tag::COUNT]).and(tags)
    }

    pub const fn and(mut self, mut tags: &[Tag]) -> Self {
        while let [tag, rest @ ..] = tags {
            self.0[*tag as usize] = true;
            tags = rest;
        }
        self
    }

    pub fn has(&self, tag: Tag) -> bool {
        self.0[tag as usize]
    }
}

pub const HEADINGS: [Tag; 6] = [Tag::H1, Tag::H2, Tag::H3, Tag::H4, Tag::H5, Tag::H6];

impl Tag {
    pub fn is_heading(self) -> bool {
        matches!(self, Self::H1 | Self::H2 | Self::H3 | Self::H4 | Self::H5 | Self::H6)
    }
}

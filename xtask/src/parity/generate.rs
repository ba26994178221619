//! Seeded pages of awkward HTML.
//!
//! Extraction discards most of a random page, and with it any difference. So each page has one theme,
//! and enough plain prose that its awkward parts reach the markdown.

use rand::{RngExt, SeedableRng, rngs::StdRng};

use super::vocabulary::*;

pub fn page(seed: u64) -> String {
    let mut page = Generator { random: StdRng::seed_from_u64(seed), html: String::new(), hint_odds: 0.0 };
    page.hint_odds = [0.0, 0.1, 0.4][page.below(3)];
    page.head();
    match seed % 10 {
        0..=2 => page.in_article(|page| page.repeat(150, Generator::soup)),
        3..=4 => page.in_article(|page| page.repeat(12, |page| page.flow(4))),
        5..=7 => page.repeat(8, |page| page.layout(4)),
        8 => page.in_article(|page| page.repeat(60, Generator::link_or_style)),
        _ => page.repeat(25, Generator::soup),
    }
    page.html
}

struct Generator {
    random: StdRng,
    html: String,
    /// How often an element gets a class, id or other attribute that extraction acts on.
    hint_odds: f64,
}

impl Generator {
    fn below(&mut self, bound: usize) -> usize {
        self.random.random_range(0..bound)
    }

    fn sometimes(&mut self, odds: f64, write: impl FnOnce(&mut Self)) {
        if self.random.random_bool(odds) {
            write(self);
        }
    }

    fn repeat(&mut self, at_most: usize, mut write: impl FnMut(&mut Self)) {
        (0..=self.below(at_most)).for_each(|_| write(self));
    }

    fn pick(&mut self, list: &'static str) -> &'static str {
        let index = self.below(list.split('|').count());
        list.split('|').nth(index).unwrap_or_default()
    }

    /// Writes one entry of a list.
    fn put(&mut self, list: &'static str) {
        let entry = self.pick(list);
        self.html.push_str(entry);
    }

    fn words(&mut self, at_most: usize) {
        self.repeat(at_most, |page| {
            page.put(WORDS);
            page.sometimes(0.95, |page| page.put(" "));
        });
    }

    fn text(&mut self) {
        self.repeat(3, |page| if page.below(2) == 0 { page.put(AWKWARD_TEXT) } else { page.put(WORDS) });
    }

    fn quoted(&mut self, name: &str, value: impl FnOnce(&mut Self)) {
        self.html.extend([" ", name, "=\""]);
        let start = self.html.len();
        value(self);
        let escaped = self.html.split_off(start).replace('"', "&quot;");
        self.html.extend([&escaped, "\""]);
    }

    fn url(&mut self) {
        self.put(URL_STARTS);
        self.repeat(5, |page| page.put(URL_PARTS));
    }

    fn open(&mut self, tag: &str) {
        self.html.extend(["<", tag]);
        self.sometimes(self.hint_odds, |page| page.quoted("class", |page| page.put(CLASSES)));
        self.sometimes(self.hint_odds / 4.0, |page| page.quoted("id", |page| page.put(CLASSES)));
        let extra_odds =
            if matches!(tag, "img" | "iframe" | "embed" | "figure") { 0.7 } else { self.hint_odds / 4.0 };
        for _ in 0..2 {
            self.sometimes(extra_odds, |page| {
                page.put(" ");
                page.put(ATTRIBUTES);
            });
        }
        match tag {
            "a" => self.sometimes(0.8, |page| {
                page.quoted("href", |page| page.put("/a|b c|#x|#x|#|(d)|javascript:e|"))
            }),
            "img" => self.sometimes(0.6, |page| page.put(" src=p.png")),
            "ol" => self.sometimes(0.5, |page| page.quoted("start", |page| page.put(LIST_STARTS))),
            _ => {}
        }
        self.put(">|>|>|>|>|>|>|>|>| />");
    }

    fn element(&mut self, tags: &'static str, content: impl FnOnce(&mut Self)) {
        let tag = self.pick(tags);
        self.open(tag);
        content(self);
        self.sometimes(0.97, |page| page.html.extend(["</", tag, ">"]));
        self.sometimes(0.2, |page| page.put("\n| "));
    }

    fn head(&mut self) {
        self.put(DOCTYPES);
        self.sometimes(0.3, |page| page.open("html"));
        let title = |page: &mut Self| {
            page.repeat(3, |page| {
                page.words(5);
                page.sometimes(0.6, |page| page.put(TITLE_PARTS));
            });
        };
        self.sometimes(0.8, |page| {
            page.put("<title>");
            title(page);
            page.put("</title>");
        });
        for _ in 0..2 {
            self.sometimes(0.2, |page| {
                page.put("<meta ");
                page.put(META_KEYS);
                page.quoted("content", |page| {
                    if page.below(5) == 0 { page.put(" |https://x.test/me") } else { title(page) }
                });
                page.put(">");
            });
        }
        self.sometimes(0.15, Self::base);
        self.sometimes(0.1, |page| {
            page.put("<noscript><link></noscript>|<noscript><p>on</p></noscript>|</head> <meta>")
        });
        self.sometimes(0.5, |page| page.open("body"));
    }

    fn base(&mut self) {
        self.put("<base");
        self.quoted("href", |page| {
            if page.below(4) == 0 { page.url() } else { page.put("/root/|//cdn.test/a/b?q|") }
        });
        self.put(">");
    }

    fn in_article(&mut self, content: impl FnOnce(&mut Self)) {
        self.put("<article>|<div>|");
        for _ in 0..self.below(5) {
            self.put("<p>");
            self.words(100);
            self.put("</p>");
        }
        content(self);
    }

    /// One token, with no regard for nesting.
    fn soup(&mut self) {
        let tags = [INLINE, BLOCK, RARE, RARE][self.below(4)];
        let tag = self.pick(tags);
        match self.below(40) {
            0..=15 => self.open(tag),
            16..=23 => self.html.extend(["</", tag, ">"]),
            24..=33 => self.text(),
            34..=35 => self.words(20),
            36..=37 => self.put(JUNK),
            38 => self.element(TEXT_ELEMENTS, |page| page.repeat(3, Self::soup)),
            _ => self.sometimes(
                0.1,
                |page| if page.below(4) == 0 { page.put("<plaintext>") } else { page.base() },
            ),
        }
    }

    /// Well-nested content that exercises the markdown rules.
    fn flow(&mut self, depth: usize) {
        let inner = |page: &mut Self| page.repeat(3, |page| page.flow(depth - 1));
        match if depth == 0 { 0 } else { self.below(20) } {
            0..=6 => self.text(),
            7..=11 => self.element(INLINE, inner),
            12..=13 => self.element(BLOCK, inner),
            14 => self.element("blockquote|pre|code|li", inner),
            15 => self.element("pre", |page| page.element("code", inner)),
            16 => self.element("ul|ol", |page| page.repeat(3, |page| page.element("li", inner))),
            17 => self.table(2, inner),
            18 => self.image(),
            _ => self.put(JUNK),
        }
    }

    /// Blocks of prose, links and widgets that exercise scoring and cleaning.
    fn layout(&mut self, depth: usize) {
        let inner = |page: &mut Self| page.repeat(3, |page| page.layout(depth - 1));
        let link = |page: &mut Self| page.element("a", |page| page.words(6));
        match if depth == 0 { self.below(10) } else { self.below(24) } {
            0..=2 => self.element("p|p|p|div|pre|h2", |page| page.words(50)),
            3 => self.element("p|div|span|h1|h2", |page| page.words(6)),
            4 => self.words(15),
            5 => self.repeat(3, link),
            6 => self.image(),
            7 => self.element("div|p|section|button|iframe|embed|input|object|select", |page| {
                page.sometimes(0.6, Self::text)
            }),
            8 => self.put(JUNK),
            9 => self.table(12, |page| page.words(3)),
            10 => self.element("ul|ol", |page| page.repeat(5, |page| page.element("li", link))),
            11 => self.element("ul", |page| page.repeat(3, |page| page.element("li", Self::image))),
            12 => self.table(2, inner),
            13..=18 => self.element("div", inner),
            _ => self.element(BLOCK, inner),
        }
    }

    fn table(&mut self, size: usize, cell: impl Fn(&mut Self)) {
        self.element("table", |page| {
            page.sometimes(0.2, |page| {
                page.put("<caption>c</caption>|<caption></caption>|<col>|stray text |<b>x")
            });
            let columns = 1 + page.below(size.min(5));
            page.repeat(size, |page| {
                page.element("tr", |page| (0..columns).for_each(|_| page.element("td", &cell)));
            });
        });
    }

    fn image(&mut self) {
        match self.below(6) {
            0 => self.element("figure|picture|a|span", Self::image),
            1 => self.element("figure", |_| {}),
            2 => {
                self.image();
                self.element("noscript", Self::image);
            }
            _ => self.open("img"),
        }
    }

    fn link_or_style(&mut self) {
        self.put("<p");
        self.quoted("style", |page| page.repeat(3, Self::declaration));
        self.put(">");
        self.words(3);
        self.put("<p>a link to <a");
        self.quoted("href", Self::url);
        self.put(">it</a>, as it were");
    }

    fn declaration(&mut self) {
        for part in [CSS_PROPERTIES, ":", CSS_VALUES, ";"] {
            self.sometimes(0.12, |page| page.put(CSS_NOISE));
            self.put(part);
        }
    }
}

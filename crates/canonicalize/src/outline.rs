//! What a crawler reads from a page. None of it affects a hash.

/// The links and crawler directives of an HTML page, in document order. URLs are as written.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outline {
    /// The first `<base href>`.
    pub base: Option<String>,
    /// Every `<a href>` and `<area href>`.
    pub links: Vec<Link>,
    /// Every `<meta>` whose name holds `bot`, such as `robots` and `wuzzybot`.
    pub robots: Vec<RobotsTag>,
    /// The content of the first `<meta http-equiv=refresh>`.
    pub refresh: Option<String>,
    /// Every `<link rel=alternate href>`.
    pub alternates: Vec<Alternate>,
    /// The content of the first `<meta name=description>`.
    pub description: Option<String>,
}

/// A hyperlink.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Link {
    /// Its target.
    pub href: String,
    /// Its `rel` attribute, or nothing.
    pub rel: String,
}

/// A `<meta>` addressed to crawlers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RobotsTag {
    /// Whom it addresses, in lower case.
    pub name: String,
    /// Its directives, such as `noindex, nofollow`.
    pub content: String,
}

/// Another version of the page.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Alternate {
    /// Where it is.
    pub href: String,
    /// Its `type` attribute.
    pub media_type: Option<String>,
    /// Its `hreflang` attribute.
    pub hreflang: Option<String>,
}

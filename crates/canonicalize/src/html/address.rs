//! URLs by the WHATWG standard, which is how links are resolved.
//!
//! The `url` crate reads user names, hosts and ports. It departs from the standard on the rest in ways
//! that real pages meet, such as `///host/` and `file:///C|/`, so that is done here.

use std::borrow::Cow;

use url::{Host, Position, Url};

/// The bytes that a part of a URL percent-encodes.
struct EncodeSet([bool; 256]);

impl EncodeSet {
    /// Control characters, everything beyond ASCII, and `also`.
    const fn new(mut also: &[u8]) -> Self {
        let (mut set, mut byte) = ([true; 256], b' ');
        while byte <= b'~' {
            set[byte as usize] = false;
            byte += 1;
        }
        while let [byte, rest @ ..] = also {
            (set[*byte as usize], also) = (true, rest);
        }
        Self(set)
    }

    fn encode(&self, mut text: &str, out: &mut String) {
        while let Some(at) = text.bytes().position(|byte| self.0[usize::from(byte)]) {
            let end = text.ceil_char_boundary(at + 1);
            out.push_str(&text[..at]);
            for byte in text[at..end].bytes() {
                let digit = |value: u8| char::from(b"0123456789ABCDEF"[usize::from(value)]);
                out.extend(['%', digit(byte >> 4), digit(byte & 15)]);
            }
            text = &text[end..];
        }
        out.push_str(text);
    }
}

static OPAQUE_PATH: EncodeSet = EncodeSet::new(b"");
static PATH: EncodeSet = EncodeSet::new(b" \"<>^`{}");
static QUERY: EncodeSet = EncodeSet::new(b" \"<>");
static SPECIAL_QUERY: EncodeSet = EncodeSet::new(b" \"<>'");
static FRAGMENT: EncodeSet = EncodeSet::new(b" \"<>`");

/// A name as it is written after a URL's `#`.
pub fn encode_fragment(name: &str) -> String {
    let mut fragment = String::with_capacity(name.len());
    FRAGMENT.encode(name, &mut fragment);
    fragment
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Family {
    Web,
    File,
    Other,
}

impl Family {
    fn is_slash(self, character: char) -> bool {
        character == '/' || (character == '\\' && self != Self::Other)
    }

    fn after_slash(self, text: &str) -> Option<&str> {
        text.strip_prefix(|character| self.is_slash(character))
    }

    /// Splits before the first slash.
    fn split(self, text: &str) -> (&str, &str) {
        text.split_at(text.bytes().position(|byte| self.is_slash(byte.into())).unwrap_or(text.len()))
    }
}

/// An absolute URL in its serialised form, with where each part ends.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    text: String,
    family: Family,
    /// After the colon.
    scheme_end: usize,
    authority_end: usize,
    path_end: usize,
    query_end: usize,
}

impl Address {
    /// `new URL(input, base)`.
    pub fn parse(input: &str, base: Option<&Self>) -> Option<Self> {
        let mut input = Cow::Borrowed(input.trim_matches(|character| character <= ' '));
        if memchr::memchr3(b'\t', b'\n', b'\r', input.as_bytes()).is_some() {
            input = input.replace(['\t', '\n', '\r'], "").into();
        }
        let (rest, fragment) = split_off(&input, b'#');
        let (rest, query) = split_off(rest, b'?');
        let (scheme, rest) = rest.split_at(scheme_length(rest));
        let room = input.len() + base.map_or(0, |base| base.path_end) + 8;
        // A special scheme that repeats the base's is as good as absent.
        let base = base.filter(|base| {
            scheme.is_empty() || (base.family != Family::Other && scheme.eq_ignore_ascii_case(base.scheme()))
        });
        let mut address = Self::with_scheme(base.map_or(scheme, Self::scheme), room)?;
        match base {
            Some(base) if rest.is_empty() => {
                if base.is_opaque() && (query.is_some() || fragment.is_none()) {
                    return None;
                }
                let end = if query.is_some() { base.path_end } else { base.query_end };
                address.text.push_str(&base.text[base.scheme_end..end]);
                (address.authority_end, address.path_end) = (base.authority_end, base.path_end);
            }
            Some(base) if base.is_opaque() => return None,
            _ => {
                address.push_location(rest, base)?;
                address.end_path();
            }
        }
        if let Some(query) = query {
            address.text.push('?');
            if address.family == Family::Other { &QUERY } else { &SPECIAL_QUERY }
                .encode(query, &mut address.text);
        }
        address.query_end = address.text.len();
        if let Some(fragment) = fragment {
            address.text.push('#');
            FRAGMENT.encode(fragment, &mut address.text);
        }
        Some(address)
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn without_fragment(&self) -> &str {
        &self.text[..self.query_end]
    }

    fn scheme(&self) -> &str {
        &self.text[..self.scheme_end]
    }

    fn path(&self) -> &str {
        &self.text[self.authority_end..self.path_end]
    }

    /// Whether it is like `mailto:name`, with no hierarchy to resolve against.
    fn is_opaque(&self) -> bool {
        !self.text[self.scheme_end..].starts_with('/')
    }

    fn with_scheme(scheme: &str, room: usize) -> Option<Self> {
        let mut text = String::with_capacity(room);
        text.push_str(scheme);
        text.make_ascii_lowercase();
        let family = match text.as_str() {
            "" => return None,
            "http:" | "https:" | "ftp:" | "ws:" | "wss:" => Family::Web,
            "file:" => Family::File,
            _ => Family::Other,
        };
        let end = text.len();
        Some(Self { text, family, scheme_end: end, authority_end: end, path_end: end, query_end: end })
    }

    /// Appends the authority and path that `rest` gives, or that it takes from `base`.
    fn push_location(&mut self, rest: &str, base: Option<&Self>) -> Option<()> {
        let family = self.family;
        let rooted = family.after_slash(rest);
        match (rooted.and_then(|rest| family.after_slash(rest)), base, family) {
            (Some(_), _, Family::Web) | (None, None, Family::Web) => {
                self.push_authority_and_path(rest.trim_start_matches(['/', '\\']))?;
            }
            (Some(rest), _, Family::File) if starts_with_drive(rest) => self.push_path_on("//", rest),
            (Some(rest), ..) => self.push_authority_and_path(rest)?,
            (None, Some(base), _) => {
                self.push_authority(&base.text[base.scheme_end..base.authority_end]);
                let path = rooted.unwrap_or(rest);
                if family != Family::File || !starts_with_drive(path) {
                    if rooted.is_none() {
                        self.text.push_str(base.path());
                        self.pop_segment();
                    } else if family == Family::File && starts_with_drive(&base.path()[1..]) {
                        self.text.push_str(&base.path()[..3]);
                    }
                }
                self.push_path(path);
            }
            (None, None, Family::File) => self.push_path_on("//", rooted.unwrap_or(rest)),
            (None, None, Family::Other) => match rooted {
                Some(path) => self.push_path(path),
                // A last space is encoded, so that it would survive losing the query or fragment.
                None => {
                    OPAQUE_PATH.encode(rest.strip_suffix(' ').unwrap_or(rest), &mut self.text);
                    self.text.push_str(if rest.ends_with(' ') { "%20" } else { "" });
                }
            },
        }
        Some(())
    }

    fn push_authority(&mut self, serialized: &str) {
        self.text.push_str(serialized);
        self.authority_end = self.text.len();
    }

    fn push_path_on(&mut self, authority: &str, path: &str) {
        self.push_authority(authority);
        self.push_path(path);
    }

    fn push_authority_and_path(&mut self, rest: &str) -> Option<()> {
        let (authority, path) = self.family.split(rest);
        let authority: Cow<str> = match self.family {
            Family::File if authority.is_empty() => "".into(),
            Family::File => Some(Host::parse(authority).ok()?.to_string())
                .filter(|it| it != "localhost")
                .unwrap_or_default()
                .into(),
            _ if is_plain_domain(authority) => authority.into(),
            _ => {
                let url = Url::parse(&format!("{}//{authority}/", self.scheme())).ok()?;
                url[Position::BeforeUsername..Position::AfterPort].to_owned().into()
            }
        };
        self.text.push_str("//");
        self.push_authority(&authority);
        if self.family != Family::Other || !path.is_empty() {
            self.push_path(self.family.after_slash(path).unwrap_or(path));
        }
        Some(())
    }

    /// Appends the segments of a path that lacks its first slash.
    fn push_path(&mut self, mut path: &str) {
        loop {
            let (segment, rest) = self.family.split(path);
            let dots = dot_count(segment);
            if dots == 2 {
                self.pop_segment();
            }
            if dots == 0
                && self.family == Family::File
                && self.text.len() == self.authority_end
                && is_drive(segment)
            {
                self.text.extend(["/", &segment[..1], ":"]);
            } else if dots == 0 {
                self.text.push('/');
                PATH.encode(segment, &mut self.text);
            } else if rest.is_empty() {
                self.text.push('/');
            }
            let Some(rest) = rest.get(1..) else { return };
            path = rest;
        }
    }

    fn pop_segment(&mut self) {
        let path = &self.text[self.authority_end..];
        if !(self.family == Family::File && path.get(1..).is_some_and(is_drive)) {
            self.text.truncate(self.authority_end + path.rfind('/').unwrap_or(0));
        }
    }

    fn end_path(&mut self) {
        // With no host, a path that begins with two slashes would read as one.
        if self.authority_end == self.scheme_end && self.text[self.scheme_end..].starts_with("//") {
            self.text.insert_str(self.scheme_end, "/.");
        }
        self.path_end = self.text.len();
    }
}

fn split_off(text: &str, delimiter: u8) -> (&str, Option<&str>) {
    memchr::memchr(delimiter, text.as_bytes()).map_or((text, None), |at| (&text[..at], Some(&text[at + 1..])))
}

/// The length of the leading scheme with its colon, or 0.
fn scheme_length(text: &str) -> usize {
    let length =
        text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte)).count();
    let is_scheme =
        text.starts_with(|first: char| first.is_ascii_alphabetic()) && text[length..].starts_with(':');
    if is_scheme { length + 1 } else { 0 }
}

/// Whether a host is already in canonical form: lower-case ASCII, and neither a number nor punycode.
fn is_plain_domain(host: &str) -> bool {
    host.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'.'))
        && host
            .rsplit('.')
            .next()
            .is_some_and(|last| last.starts_with(|first: char| first.is_ascii_lowercase()))
        && !host.contains("xn--")
}

/// 1 for a segment that means `.`, 2 for `..`, otherwise 0.
fn dot_count(segment: &str) -> usize {
    fn after_dot(text: &[u8]) -> Option<&[u8]> {
        match text {
            [b'.', rest @ ..] | [b'%', b'2', b'e' | b'E', rest @ ..] => Some(rest),
            _ => None,
        }
    }
    match after_dot(segment.as_bytes()) {
        Some([]) => 1,
        Some(rest) if after_dot(rest) == Some(&[]) => 2,
        _ => 0,
    }
}

fn is_drive(segment: &str) -> bool {
    matches!(segment.as_bytes(), [b'a'..=b'z' | b'A'..=b'Z', b':' | b'|'])
}

fn starts_with_drive(path: &str) -> bool {
    is_drive(Family::File.split(path).0)
}

#[cfg(test)]
mod tests {
    use super::Address;

    #[test]
    fn resolves_by_the_standard() {
        let base = Address::parse("HTTPS://Example.test:443/a/b/c.html?q#f", None);
        for (link, expected) in [
            ("", Some("https://example.test/a/b/c.html?q")),
            (" ../d e/%2E/^|\n?'#`", Some("https://example.test/a/d%20e/%5E|?%27#%60")),
            ("https:x/..", Some("https://example.test/a/b/")),
            ("http:x", Some("http://x/")),
            ("///other.test\\p", Some("https://other.test/p")),
            ("//u:p@bücher.test:80", Some("https://u:p@xn--bcher-kva.test:80/")),
            ("/C:/../x", Some("https://example.test/x")),
            ("file:///C|/../x", Some("file:///C:/x")),
            ("file://localhost//share", Some("file:////share")),
            ("MailTo:é b ?c d", Some("mailto:%C3%A9 b%20?c%20d")),
            ("app:/a/..//b\\c", Some("app:/.//b\\c")),
            ("http://", None),
            ("//a b/", None),
        ] {
            assert_eq!(
                Address::parse(link, base.as_ref()).as_ref().map(Address::as_str),
                expected,
                "{link:?}"
            );
        }
    }
}

//! Reads one sitemap file: XML, an index of sitemaps, or a plain list of URLs.

use std::io::{self, BufRead, BufReader, Read};

use chrono::{DateTime, NaiveDate, NaiveTime, Utc};
use quick_xml::Reader;
use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::Event;
use url::Url;
use wuzzy_net::quote;

use crate::Miss;
use crate::body::MIB;
use crate::urls::{parse_url, resolve};

/// The limits of the sitemap protocol. Reading stops there and keeps what it has.
pub(crate) const MAX_ENTRIES: usize = 50_000;
const MAX_BYTES: u64 = 50 * MIB;

/// A URL that a sitemap lists.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SitemapEntry {
    pub url: Url,
    /// When the site says that it last changed, if that made sense.
    pub lastmod: Option<DateTime<Utc>>,
}

/// What a file listed before it ended or broke. Anything that is no sitemap lists nothing.
#[derive(Debug, Default)]
pub(crate) struct Sitemap {
    pub pages: Vec<SitemapEntry>,
    pub children: Vec<Url>,
    /// Why the rest of the file did not arrive, if it did not.
    pub cut_short: Option<Miss>,
}

impl Sitemap {
    pub fn read(file: impl Read, url: &Url, now: DateTime<Utc>) -> Self {
        let mut file = BufReader::new(file.take(MAX_BYTES));
        let mut sitemap = Self::default();
        let outcome = first_character(&mut file).and_then(|first| match first {
            Some(b'<') => sitemap.read_xml(file, url, now),
            Some(_) => sitemap.read_lines(file),
            None => Ok(()),
        });
        sitemap.cut_short = outcome.err().map(|error| Miss::BrokenBody(quote(&error.to_string())));
        sitemap
    }

    fn read_lines(&mut self, mut file: BufReader<io::Take<impl Read>>) -> io::Result<()> {
        let mut line = Vec::new();
        while self.pages.len() < MAX_ENTRIES && file.read_until(b'\n', &mut line)? > 0 {
            let cut_by_limit = !line.ends_with(b"\n") && file.get_ref().limit() == 0;
            let text = String::from_utf8_lossy(if cut_by_limit { &[] } else { &line });
            let urls = text.split('\r').filter_map(|text| parse_url(text).ok());
            let room = MAX_ENTRIES - self.pages.len();
            self.pages.extend(urls.take(room).map(|url| SitemapEntry { url, lastmod: None }));
            line.clear();
        }
        Ok(())
    }

    /// Goes by depth and local name, so any prefix will do, and `image:loc`, a level down, is no page.
    fn read_xml(&mut self, file: impl BufRead, base: &Url, now: DateTime<Utc>) -> io::Result<()> {
        let mut reader = Reader::from_reader(file);
        reader.config_mut().allow_dangling_amp = true;
        let (mut buffer, mut depth) = (Vec::new(), 0);
        let (mut text, mut loc, mut lastmod) = (String::new(), None, None);
        while self.pages.len() + self.children.len() < MAX_ENTRIES {
            buffer.clear();
            match reader.read_event_into(&mut buffer) {
                Ok(Event::Start(tag)) => {
                    depth += 1;
                    text.clear();
                    let is_root = matches!(tag.local_name().as_ref(), "urlset" | "sitemapindex");
                    if (depth == 1 && !is_root) || depth > 32 {
                        break;
                    }
                }
                Ok(Event::Text(part)) => text.push_str(&part),
                Ok(Event::CData(part)) => text.push_str(&part),
                Ok(Event::GeneralRef(name)) => match (name.resolve_char_ref(), resolve_xml_entity(&name)) {
                    (Ok(Some(character)), _) => text.push(character),
                    (_, Some(entity)) => text.push_str(entity),
                    _ => text.extend(["&", &name, ";"]),
                },
                Ok(Event::End(tag)) => {
                    match (depth, tag.local_name().as_ref()) {
                        (3, "loc")
                            if loc.is_none() && !text.trim().is_empty() && !tag.starts_with("image:") =>
                        {
                            loc = resolve(base, text.trim()).ok();
                        }
                        (3, "lastmod") => {
                            lastmod = parse_lastmod(text.trim())
                                .filter(|at| (DateTime::UNIX_EPOCH..=now).contains(at))
                        }
                        (2, kind) => match (kind, loc.take(), lastmod.take()) {
                            ("url", Some(url), lastmod) => self.pages.push(SitemapEntry { url, lastmod }),
                            ("sitemap", Some(url), _) => self.children.push(url),
                            _ => {}
                        },
                        _ => {}
                    }
                    depth -= 1;
                }
                Err(quick_xml::Error::Io(error)) => return Err(io::Error::other(error)),
                Ok(Event::Eof) | Err(_) => break,
                Ok(_) => {}
            }
        }
        Ok(())
    }
}

/// Skips a byte order mark and blank space, and leaves the byte that it returns unread.
fn first_character(file: &mut impl BufRead) -> io::Result<Option<u8>> {
    loop {
        match file.fill_buf()?.first().copied() {
            Some(0xef | 0xbb | 0xbf | b' ' | b'\t' | b'\r' | b'\n') => file.consume(1),
            first => return Ok(first),
        }
    }
}

/// A date, or a time with its zone.
fn parse_lastmod(text: &str) -> Option<DateTime<Utc>> {
    if let Ok(date) = text.parse::<NaiveDate>() {
        return Some(date.and_time(NaiveTime::MIN).and_utc());
    }
    let zoned = text.parse().or_else(|_| DateTime::parse_from_str(text, "%Y-%m-%dT%H:%M%#z"));
    zoned.ok().map(|at| at.to_utc())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(file: &str) -> Sitemap {
        let now = "2027-01-02T00:00:00Z".parse().unwrap();
        Sitemap::read(file.as_bytes(), &"http://a.test/sitemap.xml".parse().unwrap(), now)
    }

    fn pages(file: &str) -> Vec<String> {
        read(file).pages.iter().map(|page| page.url.as_str().replace("http://a.test", "")).collect()
    }

    #[test]
    fn every_spelling_gives_the_same_urls() {
        for file in [
            "<urlset><url><loc>http://a.test/x?a=1&amp;b=2</loc></url><url><loc>http://a.test/y</loc></url></urlset>",
            "\u{feff}\n <?xml version='1.0'?><?xml-stylesheet href='s.xsl'?><!-- c --><urlset>\
             <url><loc>\n <![CDATA[http://a.test/x?a=1&b=2]]>\n</loc></url><url><loc>/&#121;</loc></url></urlset>",
            "<s:urlset xmlns:s='x'><s:url><s:loc>http://a.test/x?a=1&b=2</s:loc></s:url><s:url><s:loc/></s:url>\
             <s:url><i:image><i:loc>http://a.test/p.png</i:loc></i:image><s:loc>http://a.test/y#f</s:loc></s:url></s:urlset>",
            "\u{feff}http://a.test/x?a=1&b=2\r\n\r\nnot a URL\n  http://a.test/y",
        ] {
            assert_eq!(pages(file), ["/x?a=1&b=2", "/y"], "{file}");
        }
    }

    #[test]
    fn an_index_lists_sitemaps_and_html_lists_nothing() {
        let index = read("<sitemapindex><sitemap><loc>http://a.test/1.xml</loc></sitemap></sitemapindex>");
        assert_eq!((index.pages.len(), index.children[0].path()), (0, "/1.xml"));
        assert!(pages("<!doctype html><html><url><loc>http://a.test/x</loc></url></html>").is_empty());
    }

    #[test]
    fn what_came_before_an_error_or_the_limit_is_kept() {
        let entry = "<url><loc>http://a.test/x</loc></url>";
        assert_eq!(pages(&format!("<urlset>{entry}<url><loc>http://a.test/cut")), ["/x"]);
        assert_eq!(pages(&format!("<urlset>{entry}</wrong>{entry}")), ["/x"]);
        assert_eq!(read(&format!("<urlset>{}", entry.repeat(MAX_ENTRIES + 1))).pages.len(), MAX_ENTRIES);
    }

    #[test]
    fn lastmod_is_a_past_date_or_zoned_time_and_stays_with_its_url() {
        for (written, expected) in [
            ("2026-05-06", Some("2026-05-06T00:00:00Z")),
            ("2026-05-06T10:00:00.5+02:00", Some("2026-05-06T08:00:00.5Z")),
            ("2026-05-06T10:00:00+0200", Some("2026-05-06T08:00:00Z")),
            ("2026-05-06T10:30Z", Some("2026-05-06T10:30:00Z")),
            ("2026-05-06T10:00:00", None),
            ("2027-01-03", None),
            ("-9999-01-01", None),
            ("yesterday", None),
        ] {
            let file = format!(
                "<urlset><url><lastmod>{written}</lastmod><loc>/a</loc></url><url><loc>/b</loc></url>"
            );
            let found: Vec<_> = read(&file).pages.iter().map(|page| page.lastmod).collect();
            assert_eq!(found, [expected.map(|at| at.parse().unwrap()), None], "{written}");
        }
    }
}

//! Takes parts out of a page. The service and a buyer who holds the whole page do so by the same code, and
//! every part is an exact byte range of the attested markdown.

use std::ops::Range;

use percent_encoding::percent_decode_str;
use wuzzy_api_types::{Anchor, Passage, Section};
use wuzzy_eas::{Quotation, TextProof};
use wuzzy_text::{Chunk, Query, best_chunks, chunk};

/// The smallest budget that a caller should be allowed. Below it a passage says nothing.
pub const LEAST_BYTES: usize = 100;
const USUAL_QUERY_BYTES: usize = 6000;
const USUAL_OUTLINE_BYTES: usize = 100_000;
const CHUNK_BYTES: usize = 1200;
/// Limits how many matches compete for a budget, so that its last bytes do not go to a poor one for being short.
const SHORT_CHUNK_BYTES: usize = 300;

/// Which parts of a page are wanted. The default is all of it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Selection {
    /// Only the passages that match this.
    pub query: Option<String>,
    /// Only the section with this heading or anchor.
    pub section: Option<String>,
    /// A URL's fragment. It stands for `section` if the page has that section, and as in a browser is ignored if not.
    pub fragment: Option<String>,
    /// The byte to start at.
    pub offset: usize,
    pub max_bytes: Option<usize>,
    /// List the sections in place of the text.
    pub outline: bool,
}

/// The parts of a page that a [`Selection`] names.
#[derive(Debug, Clone, Default)]
pub struct Excerpt {
    pub passages: Vec<Passage>,
    pub outline: Vec<Section>,
    /// The offset that gives the rest, if the budget cut the text or the outline short.
    pub next_offset: Option<usize>,
}

impl Excerpt {
    /// Gives each passage its proof, from the proof of the whole page that it was taken from.
    pub fn prove(&mut self, markdown: &str, proof: &TextProof) {
        let whole = Quotation { start: 0, text: markdown, proof };
        let mut proof_of = whole.prover();
        for passage in &mut self.passages {
            passage.proof = proof_of(passage.start..passage.end);
        }
    }

    /// How much of a budget it has used.
    pub fn bytes(&self) -> usize {
        let sections =
            self.outline.iter().map(|section| listed_size(&section.name, section.anchor.as_deref()));
        self.passages.iter().map(|passage| passage.text.len()).chain(sections).sum()
    }
}

/// The page has no section of the name that was asked for.
#[derive(Debug, thiserror::Error)]
#[error("the page has no such section")]
pub struct NoSuchSection;

impl Selection {
    /// The `#fragment` of a URL as it was written.
    pub fn fragment_of(url: &str) -> Option<String> {
        Some(url.split_once('#')?.1.trim().to_owned()).filter(|fragment| !fragment.is_empty())
    }

    /// Whether it names nothing but, at most, a fragment.
    pub fn is_plain(&self) -> bool {
        *self == Self { fragment: self.fragment.clone(), ..Self::default() }
    }

    /// The selected parts of a page, or `None` if that is simply the whole page.
    pub fn apply(&self, markdown: &str, anchors: &[Anchor]) -> Result<Option<Excerpt>, NoSuchSection> {
        if *self == Self::default() {
            return Ok(None);
        }
        let anchor =
            |Anchor { offset, name }: &Anchor| wuzzy_text::Anchor { offset: *offset, name: name.clone() };
        let anchors = Vec::from_iter(anchors.iter().map(anchor));
        let page = Page { markdown, sections: wuzzy_text::outline(markdown, &anchors), anchors };
        let section = match (&self.section, &self.fragment) {
            (Some(name), _) => Some(page.find(name, self.offset).ok_or(NoSuchSection)?),
            (None, Some(fragment)) => page.find(fragment, self.offset),
            (None, None) => None,
        };
        if section.is_none() && self.is_plain() {
            return Ok(None);
        }
        let scope = section.unwrap_or(0..markdown.len());
        let rest = markdown.floor_char_boundary(self.offset).clamp(scope.start, scope.end)..scope.end;
        let budget = |usual| self.max_bytes.unwrap_or(usual);
        let mut excerpt = Excerpt::default();
        if self.outline {
            (excerpt.outline, excerpt.next_offset) =
                page.outline(&scope, rest.start, budget(USUAL_OUTLINE_BYTES));
        }
        if let Some(query) = &self.query {
            let left =
                self.max_bytes.map_or(USUAL_QUERY_BYTES, |bytes| bytes.saturating_sub(excerpt.bytes()));
            excerpt.passages = page.matching(rest, query, left);
        } else if !self.outline && !rest.is_empty() {
            let first = page.passage(page.cut(rest.clone(), budget(usize::MAX)));
            excerpt.next_offset = (first.end < rest.end).then_some(first.end);
            excerpt.passages.push(first);
        }
        excerpt.passages.retain(|passage| !passage.text.is_empty());
        Ok(Some(excerpt))
    }
}

struct Page<'a> {
    markdown: &'a str,
    anchors: Vec<wuzzy_text::Anchor>,
    sections: Vec<wuzzy_text::Section>,
}

impl Page<'_> {
    /// The section that `name` most exactly names. Of several, the first that reaches past `offset`.
    fn find(&self, name: &str, offset: usize) -> Option<Range<usize>> {
        let (name, fragment) = (name.trim(), name.trim().trim_start_matches('#').trim_start());
        let decoded = percent_decode_str(fragment).decode_utf8_lossy();
        let anchor = self.anchors.iter().find(|anchor| anchor.name == fragment || anchor.name == decoded);
        let anchored = anchor.and_then(|anchor| self.around(anchor.offset).last());
        let slug = letters(&decoded);
        let tests: [&dyn Fn(&str) -> bool; 3] = [
            &|heading| heading == name || heading == decoded,
            // Generators make an anchor from a heading's letters, each with its own idea of the punctuation.
            &|heading| !slug.is_empty() && letters(heading) == slug,
            &|heading| is_signature_of(heading, &decoded),
        ];
        let named = |test: &&dyn Fn(&str) -> bool| {
            let matching = self.sections.iter().filter(|section| test(&section.name));
            matching.min_by_key(|section| section.end <= offset)
        };
        anchored.or_else(|| tests.iter().find_map(named)).map(|section| self.extent(section))
    }

    /// A defined term that ends in a colon introduces the terms after it, such as an option's values. Markdown
    /// cannot show that they are nested in it, so it is taken to reach to the next heading.
    fn extent(&self, section: &wuzzy_text::Section) -> Range<usize> {
        if !section.is_definition() || !self.markdown[section.start..section.end].trim_end().ends_with(':') {
            return section.start..section.end;
        }
        let heading = self.sections.iter().find(|next| next.start >= section.end && !next.is_definition());
        section.start..heading.map_or(self.markdown.len(), |heading| heading.start)
    }

    /// The sections that hold this byte, outermost first.
    fn around(&self, offset: usize) -> impl Iterator<Item = &wuzzy_text::Section> {
        self.sections.iter().filter(move |section| (section.start..section.end).contains(&offset))
    }

    fn passage(&self, Range { start, end }: Range<usize>) -> Passage {
        Passage {
            text: self.markdown[start..end].to_owned(),
            start,
            end,
            headings: self
                .around(start)
                .map(|section| section.name.clone())
                .filter(|name| !name.is_empty())
                .collect(),
            anchor: wuzzy_text::page_at(&self.anchors, start)
                .or_else(|| self.around(start).filter_map(|section| section.anchor.clone()).last()),
            proof: None,
        }
    }

    /// At most `budget` bytes from the start of `range`, up to the end of a line if one is near.
    fn cut(&self, range: Range<usize>, budget: usize) -> Range<usize> {
        let text = &self.markdown[range.clone()];
        let part = &text[..text.floor_char_boundary(budget)];
        let line_end = part.rfind('\n').filter(|end| part.len() < text.len() && *end > budget / 2);
        range.start..range.start + line_end.map_or(part.len(), |end| end + 1)
    }

    /// The chunks of `range` that match best and fit `budget`, with neighbours in one section joined.
    fn matching(&self, range: Range<usize>, query: &str, budget: usize) -> Vec<Passage> {
        let mut chunks = chunk(self.markdown, &self.anchors, CHUNK_BYTES);
        chunks.retain(|chunk| chunk.end > range.start && chunk.start < range.end);
        // A chunk takes the white space up to the next, so that joining them adds no bytes.
        let span = |at: usize| {
            let end = chunks.get(at + 1).map_or(chunks[at].end, |next| next.start);
            chunks[at].start.max(range.start)..end.min(range.end)
        };
        let ranked = best_chunks(self.markdown, &chunks, &Query::parse(query));
        let (mut rank_of, mut left) = (vec![None; chunks.len()], budget);
        for (rank, &at) in ranked.iter().enumerate().take(budget / SHORT_CHUNK_BYTES + 1) {
            let cost = |run: &Range<usize>| -> usize {
                run.clone().filter(|&at| rank_of[at].is_none()).map(|at| span(at).len()).sum()
            };
            match [with_context(&chunks, at), at..at + 1].into_iter().find(|run| cost(run) <= left) {
                Some(run) => {
                    left -= cost(&run);
                    rank_of[run].iter_mut().for_each(|known| *known = known.or(Some(rank)));
                }
                None if rank == 0 => return vec![self.passage(self.cut(span(at), budget))],
                None => {}
            }
        }
        let shown = Vec::from_iter((0..chunks.len()).filter(|&at| rank_of[at].is_some()));
        let joins =
            |&last: &usize, &next: &usize| last + 1 == next && chunks[last].headings == chunks[next].headings;
        let mut runs = Vec::from_iter(shown.chunk_by(joins));
        runs.sort_by_key(|run| run.iter().map(|&at| rank_of[at]).min());
        let passage = |run: &[usize]| {
            let (first, last) = (run[0], run[run.len() - 1]);
            let (start, end) = (span(first).start, chunks[last].end.min(range.end));
            let Chunk { headings, anchor, .. } = chunks[first].clone();
            Passage { text: self.markdown[start..end].to_owned(), start, end, headings, anchor, proof: None }
        };
        runs.into_iter().map(passage).collect()
    }

    /// The sections of `scope` from `offset` on, and the offset of the first that did not fit.
    fn outline(&self, scope: &Range<usize>, offset: usize, budget: usize) -> (Vec<Section>, Option<usize>) {
        let size = |section: &wuzzy_text::Section| listed_size(&section.name, section.anchor.as_deref());
        let mut listed =
            Vec::from_iter(self.sections.iter().filter(|section| scope.contains(&section.start)));
        while listed.iter().copied().map(size).sum::<usize>() > budget {
            let innermost = listed.iter().map(|section| section.level).max();
            let is_outer = |section: &&wuzzy_text::Section| Some(section.level) < innermost;
            // A title alone would lead nowhere.
            if listed.iter().copied().filter(is_outer).count() < 2 {
                break;
            }
            listed.retain(is_outer);
        }
        let (mut shown, mut used) = (Vec::new(), 0);
        for section in listed.into_iter().filter(|section| section.start >= offset) {
            used += size(section);
            if used > budget && !shown.is_empty() {
                return (shown, Some(section.start));
            }
            let wuzzy_text::Section { name, level, anchor, start, end } = section.clone();
            shown.push(Section { name, level, anchor, start, end });
        }
        (shown, None)
    }
}

/// A chunk with the explanation that it needs, and the example that it leads to.
fn with_context(chunks: &[Chunk], at: usize) -> Range<usize> {
    let continues = |at: usize| at > 0 && chunks.get(at).is_some_and(|chunk| chunk.continues);
    at - usize::from(continues(at))..at + 1 + usize::from(continues(at + 1))
}

/// What an entry of an outline costs, with an allowance for its numbers.
fn listed_size(name: &str, anchor: Option<&str>) -> usize {
    name.len() + anchor.map_or(0, str::len) + 20
}

fn letters(text: &str) -> String {
    text.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// `readFile`, `readFile()` and `fs.readFile` all name the heading `fs.readFile(path, callback)`.
fn is_signature_of(heading: &str, name: &str) -> bool {
    let [heading, name] = [heading, name].map(|text| text.split('(').next().unwrap_or_default().trim());
    !name.is_empty()
        && heading.strip_suffix(name).is_some_and(|rest| rest.is_empty() || rest.ends_with(['.', ':', ' ']))
}

#[cfg(test)]
mod tests {
    use super::*;

    const PAGE: &str = "# Files\n\nIntro.\n\n## fs.readFile(path)\n\nReads all of it.\n\n### Example\n\nFirst.\n\n\
                        ## Größe & time\n\nHow large it is.\n\n### Example\n\nSecond.\n";

    fn apply(selection: Selection) -> Result<Option<Excerpt>, NoSuchSection> {
        let anchor = |heading, name: &str| Anchor { offset: PAGE.find(heading).unwrap(), name: name.into() };
        selection.apply(PAGE, &[anchor("## fs", "fs_read"), anchor("## fs", "older-name")])
    }

    #[test]
    fn a_section_is_found_by_its_anchor_heading_slug_or_function_name() {
        let read = "## fs.readFile(path)\n\nReads all of it.\n\n### Example\n\nFirst.\n\n";
        let size = &PAGE[PAGE.find("## Gr").unwrap()..];
        for (name, offset, expected) in [
            ("#fs_read", 0, read),
            ("older-name", 0, read),
            ("readFile()", 0, read),
            ("## Größe & time", 0, size),
            ("gr%C3%B6%C3%9Fe--time", 0, size),
            ("example", 0, "### Example\n\nFirst.\n\n"),
            ("Example", PAGE.len() - size.len(), "### Example\n\nSecond.\n"),
        ] {
            let excerpt = apply(Selection { section: Some(name.into()), offset, ..Selection::default() });
            assert_eq!(excerpt.unwrap().unwrap().passages[0].text, expected, "{name}");
        }
        assert!(apply(Selection { section: Some("File".into()), ..Selection::default() }).is_err());
        assert!(apply(Selection { fragment: Some("top".into()), ..Selection::default() }).unwrap().is_none());
    }

    #[test]
    fn a_term_that_introduces_others_includes_them() {
        let page = "`on_delete`\n\nOne of:\n\n`SET_NULL`\n\nClears it.\n\n# Next\n";
        let selection = Selection { section: Some("on_delete".into()), ..Selection::default() };
        let text = selection.apply(page, &[]).unwrap().unwrap().passages.remove(0).text;
        assert_eq!(Some(text.as_str()), page.strip_suffix("# Next\n"));
    }

    #[test]
    fn a_long_outline_loses_its_inner_levels_and_then_comes_in_parts() {
        let page = format!("# Title\n\n{}", "## Outer\n\ntext\n\n### Inner\n\ntext\n\n".repeat(10));
        let outline = |max_bytes, offset| {
            let selection =
                Selection { outline: true, max_bytes: Some(max_bytes), offset, ..Selection::default() };
            let excerpt = selection.apply(&page, &[]).unwrap().unwrap();
            (excerpt.outline.len(), excerpt.next_offset)
        };
        assert_eq!([outline(1000, 0), outline(300, 0)], [(21, None), (11, None)]);
        let (first, next) = outline(200, 0);
        assert_eq!((first, outline(200, next.unwrap())), (8, (3, None)));
    }

    proptest::proptest! {
        #[test]
        fn every_part_is_an_exact_range_and_all_fit_the_budget(
            markdown in "(ice|é部| |\\. |\n|\n\n|\n# ice\n|\n## b\n|\n```\n|:){0,1500}",
            query in proptest::option::of("ice|b"),
            fragment in proptest::option::of("ice|b|a"),
            (offset, anchor_at, budget) in (0_usize..3000, 0_usize..9000, 100_usize..3000),
        ) {
            let selection = Selection { query, fragment, offset, max_bytes: Some(budget), ..Selection::default() };
            let anchors = [Anchor { offset: anchor_at, name: "a".into() }];
            let passages = selection.apply(&markdown, &anchors).unwrap().unwrap().passages;
            assert!(passages.iter().all(|part| markdown[part.start..part.end] == part.text));
            assert!(passages.iter().map(|part| part.text.len()).sum::<usize>() <= budget);
        }
    }
}

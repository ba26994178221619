//! Whether a `style` attribute hides its element, as jsdom's CSS parser reads it.
//!
//! jsdom keeps the last valid declaration of a property, or the first important one.

use crate::js;

const GLOBAL: &str = "inherit initial revert revert-layer unset";
const VISIBILITY: &str = "collapse force-hidden hidden visible";
const DISPLAY_OUTSIDE: &str = "block inline run-in";
const DISPLAY_INSIDE: &str = "flex flow flow-root grid math ruby table";
const DISPLAY_ALONE: &str = "contents grid-lanes inline-block inline-flex inline-grid inline-grid-lanes \
    inline-list-item inline-table none ruby-base ruby-base-container ruby-text ruby-text-container table-caption \
    table-cell table-column table-column-group table-footer-group table-header-group table-row table-row-group \
    -moz-box -moz-inline-box -moz-inline-stack -ms-grid -ms-inline-flexbox -ms-inline-grid -webkit-box -webkit-flex \
    -webkit-inline-box -webkit-inline-flex";

pub fn hides(style: &str) -> bool {
    let mentions =
        |word: &[u8]| style.as_bytes().windows(word.len()).any(|part| part.eq_ignore_ascii_case(word));
    if !mentions(b"none") && !mentions(b"hidden") {
        return false;
    }
    let declarations = declarations(style);
    resolves_to(&declarations, "display", "none", is_display)
        || resolves_to(
            &declarations,
            "visibility",
            "hidden",
            |words| matches!(words, [word] if among(VISIBILITY, word)),
        )
}

struct Declaration<'a> {
    property: &'a str,
    value: &'a str,
    important: bool,
}

fn resolves_to(
    declarations: &[Declaration],
    property: &str,
    keyword: &str,
    valid: fn(&[&str]) -> bool,
) -> bool {
    // Other spellings of the property count only with a `var()`, and are kept apart until the end.
    let mut kept: Vec<&Declaration> = Vec::new();
    for declaration in declarations.iter().filter(|it| it.property.eq_ignore_ascii_case(property)) {
        let is_valid = |words: Vec<&str>| valid(&words) || matches!(words[..], [word] if among(GLOBAL, word));
        if has_var(declaration.value)
            || (declaration.property == property && words(declaration.value).is_some_and(is_valid))
        {
            match kept.iter_mut().find(|earlier| earlier.property == declaration.property) {
                Some(earlier) if earlier.important => {}
                Some(earlier) => *earlier = declaration,
                None => kept.push(declaration),
            }
        }
    }
    kept.last()
        .and_then(|last| words(last.value))
        .is_some_and(|words| matches!(words[..], [word] if word.eq_ignore_ascii_case(keyword)))
}

fn has_var(value: &str) -> bool {
    let opens = |before: char| matches!(before, '*' | '/' | '(') || js::is_space(before);
    value.match_indices("var(").any(|(at, _)| at == 0 || value[..at].ends_with(opens))
}

/// A keyword may end in one of Internet Explorer's hacks, which makes it valid but a different value.
fn among(keywords: &str, word: &str) -> bool {
    let hack = word.find("\\0").into_iter().chain(word.find("\\9")).min();
    keywords.split(' ').any(|keyword| keyword.eq_ignore_ascii_case(&word[..hack.unwrap_or(word.len())]))
}

fn is_display(words: &[&str]) -> bool {
    let count = |keywords| words.iter().filter(|word| among(keywords, word)).count();
    let (outside, item) = (count(DISPLAY_OUTSIDE), count("list-item"));
    let inside = count(if item > 0 { "flow flow-root" } else { DISPLAY_INSIDE });
    (words.len() == 1 && count(DISPLAY_ALONE) == 1)
        || (!words.is_empty() && outside.max(inside).max(item) == 1 && outside + inside + item == words.len())
}

/// The identifiers of a value that holds nothing else.
fn words(value: &str) -> Option<Vec<&str>> {
    tokens(js::trim(value)).map(|token| (token.kind == Kind::Name).then_some(token.text)).collect()
}

fn declarations(style: &str) -> Vec<Declaration<'_>> {
    let all: Vec<Token> = tokens(style).collect();

    let (mut declarations, mut at, mut after_rule) = (Vec::new(), 0, false);
    while let Some(first) = all.get(at) {
        let is_at_rule = first.text == "@"
            && all.get(at + 1).is_some_and(|name| name.kind == Kind::Name && name.start == first.start + 1);
        let is_rule = first.text == "&";
        let ends = |token: &Token| {
            (!is_rule && token.text == ";") || ((is_rule || is_at_rule) && token.text.starts_with('{'))
        };
        let end = at + all[at..].iter().position(ends).unwrap_or(all.len() - at);
        // A nested rule runs to its block, or else to the end. jsdom also skips whatever follows it.
        if is_rule {
            after_rule = true;
        } else if end > at && !is_at_rule && !std::mem::take(&mut after_rule) {
            declarations.extend(declaration(
                style,
                &all[at..end],
                all.get(end).map_or(style.len(), |token| token.start),
            ));
        }
        at = end + 1;
    }
    declarations
}

fn declaration<'a>(style: &'a str, tokens: &[Token<'a>], end: usize) -> Option<Declaration<'a>> {
    let [Token { kind: Kind::Name, text: property, .. }, Token { text: ":", .. }, rest @ ..] = tokens else {
        return None;
    };
    let (value, priority) =
        rest.split_at(rest.iter().position(|token| token.text == "!").unwrap_or(rest.len()));
    let end = match priority {
        [] => end,
        [bang, Token { kind: Kind::Name, .. }] => bang.start,
        _ => return None,
    };
    Some(Declaration { property, value: &style[value.first()?.start..end], important: !priority.is_empty() })
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Space,
    Name,
    Opener(char),
    Other,
}

struct Token<'a> {
    kind: Kind,
    start: usize,
    text: &'a str,
}

/// The tokens outside any brackets, without spaces and comments. A bracketed group is one token.
fn tokens(css: &str) -> impl Iterator<Item = Token<'_>> {
    let mut at = 0;
    let groups = std::iter::from_fn(move || {
        let (start, (kind, length)) = (at, next_token(&css[at..])?);
        at += length;
        let mut closers = Vec::from_iter(if let Kind::Opener(closer) = kind { Some(closer) } else { None });
        while let (Some(&closer), Some((inner, length))) = (closers.last(), next_token(&css[at..])) {
            if let Kind::Opener(nested) = inner {
                closers.push(nested);
            } else if css[at..].starts_with(closer) {
                closers.pop();
            }
            at += length;
        }
        Some(Token { kind, start, text: &css[start..at] })
    });
    groups.filter(|token| token.kind != Kind::Space)
}

fn next_token(css: &str) -> Option<(Kind, usize)> {
    let is_name = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_') || !c.is_ascii();
    let past = |at: usize, closer: char| at + usize::from(css[at..].starts_with(closer));
    Some(match css.chars().next()? {
        first if first.is_ascii_whitespace() => (Kind::Space, 1),
        '/' if css.starts_with("/*") => (Kind::Space, css[2..].find("*/").map_or(css.len(), |at| at + 4)),
        '(' => (Kind::Opener(')'), 1),
        '[' => (Kind::Opener(']'), 1),
        '{' => (Kind::Opener('}'), 1),
        quote @ ('"' | '\'') => {
            (Kind::Other, past(1 + run(&css[1..], true, |c| c != quote && !is_newline(c)), quote))
        }
        _ => match run(css, false, is_name) {
            0 => (Kind::Other, 1),
            // An unquoted URL runs to the next parenthesis, whatever it holds.
            3 if css[..3].eq_ignore_ascii_case("url")
                && css[3..]
                    .strip_prefix('(')
                    .is_some_and(|url| !url.trim_ascii_start().starts_with(['"', '\''])) =>
            {
                (Kind::Other, past(4 + run(&css[4..], true, |c| c != ')'), ')'))
            }
            length => (Kind::Name, length),
        },
    })
}

fn is_newline(character: char) -> bool {
    matches!(character, '\n' | '\r' | '\x0C')
}

/// The length of the leading run of escapes and of characters that `belongs` accepts.
fn run(css: &str, escapes_newlines: bool, belongs: impl Fn(char) -> bool) -> usize {
    let mut rest = css;
    loop {
        rest = match rest.strip_prefix('\\') {
            Some(escaped) if escapes_newlines || !escaped.starts_with(is_newline) => {
                match escaped.bytes().take(6).take_while(u8::is_ascii_hexdigit).count() {
                    0 => &escaped[escaped.ceil_char_boundary(1)..],
                    digits => escaped[digits..]
                        .strip_prefix(|c: char| c.is_ascii_whitespace())
                        .unwrap_or(&escaped[digits..]),
                }
            }
            _ => match rest.strip_prefix(&belongs) {
                Some(rest) => rest,
                None => return css.len() - rest.len(),
            },
        };
    }
}

#[cfg(test)]
mod tests {
    use super::hides;

    #[test]
    fn reads_styles_as_jsdom_does() {
        for hidden in [
            "display:NONE",
            "color: red; display : /* c */ none ;",
            "display:none;display:bogus",
            "display:none!important;display:block",
            "background:url(a;b'c);visibility:hidden",
            "display:none;display:block inline",
        ] {
            assert!(hides(hidden), "{hidden}");
        }
        for visible in [
            "DISPLAY:none",
            "display:none;display:inline flex",
            "color:red display:none",
            "display:n\\6f ne",
            "content:'a;display:none",
            "display:none;display:var(--shown)",
            "display:none !important junk",
            "&quot;;color:red;display:none",
        ] {
            assert!(!hides(visible), "{visible}");
        }
    }
}

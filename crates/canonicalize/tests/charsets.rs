use wuzzy_canonicalize::{Error, Extraction, Format, Page, Procedure, canonicalize, raw_hash, reproduce};

use crate::{PROSE, html};

/// Byte E9 is é in windows-1252, й in windows-1251, and not UTF-8.
fn legacy(head: &str) -> Vec<u8> {
    [head.as_bytes(), b"<p>", PROSE.as_bytes(), b" \xE9"].concat()
}

fn read(page: &Page) -> (Procedure, char) {
    let outcome = Extraction::Article.canonicalize(page).unwrap();
    assert_eq!(outcome.raw_hash, raw_hash(page.body));
    let last = |markdown: &str| markdown.trim_end().chars().last().unwrap();
    let character = last(&outcome.content.unwrap().markdown);
    assert_eq!(last(&canonicalize(page).unwrap().content.unwrap().markdown), character, "as a document");
    (outcome.procedure, character)
}

#[test]
fn the_document_procedure_reads_charsets_that_pass_for_utf8() {
    let utf16: Vec<u8> = format!("<p>{PROSE} Z").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let iso_2022 = format!("<p>{PROSE} \x1B$B3$\x1B(B").into_bytes();
    for (body, charset, end) in [(utf16, "utf-16le", "Z"), (iso_2022, "iso-2022-jp", "海")] {
        let content_type = format!("text/html; charset={charset}");
        let outcome = canonicalize(&Page { content_type: Some(&content_type), ..html(&body) }).unwrap();
        assert_eq!(outcome.content.unwrap().markdown, format!("{PROSE} {end}\n"));
    }
}

#[test]
fn the_first_declaration_with_a_known_label_decides() {
    let late = format!("<style>{}</style><META CHARSET=' cp1251 '>", " ".repeat(5000));
    let (western, cyrillic, garbled) =
        ((Procedure::CharsetV1, 'é'), (Procedure::CharsetV1, 'й'), (Procedure::V1, '\u{FFFD}'));
    for (content_type, head, expected) in [
        (None, "", garbled),
        (Some("text/html;charset=ISO-8859-1"), "", western),
        (Some("text/html; Charset = \"windows-1251\"; a=b"), "<meta charset=latin1>", cyrillic),
        (Some("text/html; charset=utf-8"), "<meta charset=latin1>", garbled),
        (Some("text/html; charset=none"), "<meta charset=latin1>", western),
        (Some("text/html; charset=latin1"), "\u{FEFF}", garbled),
        (Some("text/html; charset=iso-2022-kr"), "", garbled),
        (None, "<meta content='text/html; charset=cp1251' http-equiv=Content-Type>", cyrillic),
        (None, "<meta name=note content='charset=cp1251'>", garbled),
        (None, "<meta charset=none><meta charset=cp1251><meta charset=latin1>", cyrillic),
        (None, "<!-- <meta charset=cp1251> --><script>'<meta charset=cp1251>'</script>", garbled),
        (None, "<meta charset=utf-16>", garbled),
        (None, "<meta charset=x-user-defined>", western),
        (None, &late, cyrillic),
    ] {
        assert_eq!(
            read(&Page { content_type, ..html(&legacy(head)) }),
            expected,
            "{content_type:?} {head:.80}"
        );
    }
}

#[test]
fn valid_utf8_is_never_decoded_another_way() {
    let body = format!("<meta charset=cp1251><p>{PROSE} é");
    assert_eq!(read(&html(&body)), (Procedure::V1, 'é'));
}

#[test]
fn markdown_cannot_declare_a_charset_in_its_text() {
    let body = legacy("<meta charset=cp1251>");
    assert_eq!(read(&Page { format: Format::Markdown, ..html(&body) }), (Procedure::V1, '\u{FFFD}'));
}

#[test]
fn a_named_procedure_runs_even_where_the_other_would_be_chosen() {
    let (legacy, modern) = (legacy("<meta charset=latin1>"), format!("<p>{PROSE} é"));
    let run = |procedure: Procedure, page: Page| {
        let outcome = reproduce(procedure.protocol(), procedure.version(), &page).unwrap();
        assert_eq!(outcome.procedure, procedure);
        outcome.content.unwrap()
    };
    assert!(run(Procedure::V1, html(&legacy)).markdown.ends_with("\u{FFFD}\n"));
    // A page that its site converts to UTF-8 still matches its old receipt.
    assert_eq!(run(Procedure::CharsetV1, html(&modern)), run(Procedure::CharsetV1, html(&legacy)));
}

#[test]
fn an_unknown_pair_is_refused() {
    for (protocol, version) in
        [("wuzzy/crawl-experimental", 2), ("wuzzy/crawl", 1), ("WUZZY/CRAWL-EXPERIMENTAL", 1)]
    {
        let expected = Error::UnknownProcedure { protocol: protocol.into(), version };
        assert_eq!(reproduce(protocol, version, &html(PROSE)), Err(expected));
    }
}

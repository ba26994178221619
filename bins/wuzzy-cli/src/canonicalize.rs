use std::{
    fs::File,
    io::{self, BufRead, IsTerminal, Read, Write},
    path::{Path, PathBuf},
    process::ExitCode,
    time::Instant,
};

use anyhow::{Context as _, bail};
use serde::{Deserialize, Serialize};
use serde_json::json;
use url::Url;
use wuzzy_canonicalize::{Anchor, Extraction, Format, MAX_BODY_BYTES, Outcome, Page, Procedure};

use crate::Context;

#[derive(clap::Args)]
pub struct Arguments {
    /// A saved page, or - for standard input. A name ending in .gz is unpacked first
    #[arg(required_unless_present = "batch")]
    file: Option<PathBuf>,
    /// Where the page came from, after redirects. HTML needs it, to resolve links; nothing is fetched
    #[arg(long)]
    url: Option<String>,
    /// html, markdown, text, rst, pdf, openapi or rendered [default: by --content-type, else by the name, else html]
    #[arg(long)]
    format: Option<Format>,
    /// The Content-Type header that the page came with
    #[arg(long)]
    content_type: Option<String>,
    /// Run the procedure that a receipt names [default: the one that WUZZY_PROCEDURE chooses]
    #[arg(long)]
    protocol: Option<String>,
    /// The version that goes with --protocol [default: 1]
    #[arg(long, requires = "protocol")]
    protocol_version: Option<u8>,
    /// Read one {"path", "url", "format"?} a line from standard input, and answer each with a JSON line
    #[arg(long, conflicts_with_all = ["file", "url", "format", "content_type", "protocol"])]
    batch: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Request {
    path: PathBuf,
    url: Option<String>,
    format: Option<String>,
    content_type: Option<String>,
    protocol: Option<String>,
    protocol_version: Option<u8>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Answer {
    path: String,
    skipped: bool,
    title: Option<String>,
    content_hash: Option<String>,
    raw_hash: String,
    markdown: Option<String>,
    anchors: Vec<serde_json::Value>,
    ms: f64,
    protocol: &'static str,
    protocol_version: u8,
}

pub fn run(context: &Context, arguments: Arguments) -> anyhow::Result<ExitCode> {
    let Arguments { file, url, format, content_type, protocol, protocol_version, .. } = arguments;
    let extraction = context.vars.parse("WUZZY_PROCEDURE")?.unwrap_or_default();
    let Some(path) = file else { return batch(extraction) };
    let format = format.map(|format| format.to_string());
    let body = match path.to_str() {
        Some("-") => read_capped(io::stdin()).context("cannot read standard input")?,
        _ => read_file(&path)?,
    };
    let request = Request { path, url, format, content_type, protocol, protocol_version };
    let answer = answer(&request, &body, extraction)?;
    let is_garbled = answer.markdown.as_ref().is_some_and(|markdown| markdown.contains('\u{FFFD}'));
    if request.protocol.is_none() && is_garbled && str::from_utf8(&body).is_err() {
        context.bars.note(
            "The page is not UTF-8 and names no other charset, so some of its text is garbled. \
             If it is compressed, unpack it; if its Content-Type had a charset, give --content-type.",
        );
    }
    match &answer.markdown {
        // A pipe gets the exact bytes, so that their SHA-256 is the contentHash.
        Some(markdown) if !context.output.json && !io::stdout().is_terminal() => {
            io::stdout().write_all(markdown.as_bytes())?
        }
        None if !context.output.json => {
            context
                .bars
                .note("The page is thin: it has under 80 characters of markdown, so it has no content hash.");
        }
        markdown => context.report(&answer, || markdown.clone().unwrap_or_default())?,
    }
    Ok(ExitCode::SUCCESS)
}

/// Answers line by line, so that a caller may wait for each answer. A bad line gets an error as its answer.
fn batch(extraction: Extraction) -> anyhow::Result<ExitCode> {
    let mut out = io::BufWriter::with_capacity(1 << 18, io::stdout().lock());
    for line in io::stdin().lock().split(b'\n') {
        let line = line?;
        let line = line.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&line).trim_ascii();
        if line.is_empty() {
            continue;
        }
        match answer_line(line, extraction) {
            Ok(answer) => serde_json::to_writer(&mut out, &answer),
            Err(error) => {
                let request: serde_json::Value = serde_json::from_slice(line).unwrap_or_default();
                serde_json::to_writer(
                    &mut out,
                    &json!({ "path": request.get("path"), "error": wuzzy_terminal::describe(&error) }),
                )
            }
        }
        .map_err(io::Error::from)?;
        out.write_all(b"\n")?;
        out.flush()?;
    }
    Ok(ExitCode::SUCCESS)
}

fn answer_line(line: &[u8], extraction: Extraction) -> anyhow::Result<Answer> {
    let request: Request = serde_json::from_slice(line)
        .context(r#"each line must be JSON such as {"path": "a.html", "url": "https://example.com/a"}"#)?;
    answer(&request, &read_file(&request.path)?, extraction)
}

fn answer(request: &Request, body: &[u8], extraction: Extraction) -> anyhow::Result<Answer> {
    let content_type = request.content_type.as_deref();
    let name = request.path.to_string_lossy().to_ascii_lowercase();
    let name = name.strip_suffix(".gz").unwrap_or(&name);
    let url = request.url.as_deref().and_then(|url| Url::parse(url).ok());
    let format = match (&request.format, content_type) {
        (Some(name), _) => name.parse()?,
        (None, None) if body.starts_with(b"%PDF-") => Format::Pdf,
        (None, None) => Format::of_response("", name).unwrap_or(Format::Html),
        (None, Some(header)) => Format::of_response(header, url.as_ref().map_or(name, Url::path)).with_context(|| {
            format!("{header:?} is not a page: Wuzzy reads HTML, markdown, plain text, reStructuredText, PDF and OpenAPI")
        })?,
    };
    let version = request.protocol_version.unwrap_or(1);
    let named =
        request.protocol.as_deref().map(|protocol| Procedure::from_pair(protocol, version)).transpose()?;
    let is_file = matches!(named, Some(Procedure::PdfV1 | Procedure::OpenApiV1));
    if !is_file && matches!(format, Format::Html | Format::Rendered) && request.url.is_none() {
        bail!(
            "an HTML page needs its URL, because links are resolved against it: give --url (in a batch, \"url\")"
        );
    }
    let page = Page { body, url: request.url.as_deref().unwrap_or_default(), format, content_type };
    let began = Instant::now();
    let Outcome { procedure, raw_hash, content } = match named {
        Some(procedure) => wuzzy_formats::reproduce(procedure, &page)?,
        None => wuzzy_formats::canonicalize(extraction, &page)?.0,
    };
    Ok(Answer {
        ms: began.elapsed().as_micros() as f64 / 1000.0,
        path: request.path.to_string_lossy().into_owned(),
        skipped: content.is_none(),
        title: content.as_ref().and_then(|content| content.title.clone()),
        content_hash: content.as_ref().map(|content| content.hash.to_string()),
        raw_hash: raw_hash.to_string(),
        anchors: (content.iter().flat_map(|content| &content.anchors))
            .map(|Anchor { offset, name }| json!({ "offset": offset, "name": name }))
            .collect(),
        markdown: content.map(|content| content.markdown),
        protocol: procedure.protocol(),
        protocol_version: procedure.version(),
    })
}

fn read_file(path: &Path) -> anyhow::Result<Vec<u8>> {
    let read = |file| match path.extension() {
        Some(extension) if extension.eq_ignore_ascii_case("gz") => {
            read_capped(flate2::read::MultiGzDecoder::new(file))
        }
        _ => read_capped(file),
    };
    File::open(path).and_then(read).with_context(|| format!("cannot read {}", path.display()))
}

/// Reads at most one byte past the limit, which is enough for the canonicalizer to refuse the page.
fn read_capped(source: impl Read) -> io::Result<Vec<u8>> {
    let mut body = Vec::with_capacity(1 << 16);
    source.take(MAX_BODY_BYTES as u64 + 1).read_to_end(&mut body)?;
    Ok(body)
}

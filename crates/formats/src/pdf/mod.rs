//! The PDF procedure. VERIFY.md specifies each file here, in the order of [`convert`].

mod blocks;
mod content;
mod direction;
mod fonts;
mod lines;
mod margins;
mod order;
mod prose;

use hayro_syntax::{LoadPdfError, Pdf};
use wuzzy_canonicalize::Draft;

use self::{content::Interpreter, lines::Line};
use crate::Error;

/// A length in hundredths of a point. Whole numbers compare alike everywhere.
type Length = i64;

/// A page's lines, in reading order.
struct Sheet {
    lines: Vec<Line>,
    height: Length,
}

/// It may take any time or memory on a hostile file, so only the child process calls it.
pub fn convert(body: Vec<u8>) -> Result<Draft, Error> {
    let pdf = Pdf::new(body).map_err(|error| match error {
        LoadPdfError::Decryption(_) => Error::Encrypted,
        LoadPdfError::Invalid => Error::NotPdf,
    })?;
    let mut interpreter = Interpreter::default();
    let mut sheets = pdf.pages().iter().map(|page| interpreter.read(page)).collect::<Result<Vec<_>, _>>()?;
    let styles = interpreter.finish()?;
    sheets.iter_mut().flat_map(|sheet| &mut sheet.lines).for_each(|line| line.restore_ascii(&styles));
    let body_size = blocks::body_size(&sheets, &styles);
    margins::remove_running_lines(&mut sheets, body_size);
    for sheet in &mut sheets {
        sheet.lines = order::for_reading(std::mem::take(&mut sheet.lines), &styles);
        sheet.lines.iter_mut().for_each(Line::turn_round);
    }
    let mut draft = blocks::write(&sheets, &styles, body_size);
    draft.title = pdf.metadata().title.as_deref().and_then(declared_title).or(draft.title);
    Ok(draft)
}

fn declared_title(bytes: &[u8]) -> Option<String> {
    let text = match bytes {
        [0xFE, 0xFF, rest @ ..] => {
            let units: Vec<u16> = rest.as_chunks().0.iter().map(|&unit| u16::from_be_bytes(unit)).collect();
            String::from_utf16_lossy(&units)
        }
        [0xEF, 0xBB, 0xBF, rest @ ..] => String::from_utf8_lossy(rest).into_owned(),
        _ => bytes.iter().map(|&byte| char::from(byte)).collect(),
    };
    let title = crate::markdown::one_line(&text);
    (!title.is_empty() && !title.eq_ignore_ascii_case("untitled")).then_some(title)
}

/// The value with the greatest total weight, and the largest of several such.
fn commonest(weighted: impl Iterator<Item = (Length, usize)>) -> Option<Length> {
    let mut totals = std::collections::BTreeMap::<Length, usize>::new();
    weighted.for_each(|(value, weight)| *totals.entry(value).or_default() += weight);
    totals.into_iter().max_by_key(|(_, total)| *total).map(|(value, _)| value)
}

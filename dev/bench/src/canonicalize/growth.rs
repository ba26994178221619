//! Time and memory for made-up pages of 1 MB and 10 MB, each in a fresh `wuzzy-cli`.

use std::fs;

use serde_json::{Value, json};

use super::Batch;
use crate::measure::{cost, peak_memory};

const SENTENCE: &str = "The tide rose, slowly, over the harbour wall. ";

/// Each shape's name, and the markup that is repeated to make it.
fn shapes() -> Vec<(&'static str, String)> {
    let tower = |open: &str, close: &str, depth| open.repeat(depth) + &close.repeat(depth);
    let row = "<tr><td>North quay</td><td>4.2</td><td><a href=\"/gauge\">06:14</a></td></tr>";
    vec![
        ("Wide: paragraphs", format!("<p>{SENTENCE}<a href=\"#note\">note</a> <em>{SENTENCE}</em></p>\n")),
        ("Wide: tiny elements", "<b>a</b> ".to_owned()),
        ("Deep: 1,000 divs", tower(&format!("<div><p>{SENTENCE}<a href=\"/a\">a</a></p>"), "</div>", 1000)),
        ("Deep: 4,000 spans", tower("<span>tide ", "</span>", 4000)),
        ("Deep: 50 lists", tower(&format!("<ul><li>{SENTENCE}"), "</li></ul>", 50)),
        ("Tables: 100 rows each", format!("<table><tr><th>Port</th></tr>{}</table>", row.repeat(100))),
        ("Tables: 250 nested", tower(&format!("<table>{row}<tr><td>{SENTENCE}"), "</td></tr></table>", 250)),
        ("No text", "<div class=\"menu\"><img src=\"a.png\"><br></div>".to_owned()),
        ("Refused: never closed", "<div>".to_owned()),
        ("Refused: 2,000 quotes", tower(&format!("<blockquote>{SENTENCE}"), "</blockquote>", 2000)),
    ]
}

pub fn measure() -> anyhow::Result<()> {
    let file = tempfile::NamedTempFile::new()?;
    let request = json!({ "path": file.path(), "url": "https://example.test/" });
    println!("\n| Shape | 1 MB: CPU ms | 10 MB: CPU ms | 1 MB: peak MB | 10 MB: peak MB | Result |");
    println!("| --- | ---: | ---: | ---: | ---: | --- |");
    for (name, unit) in shapes() {
        let (mut times, mut peaks, mut result) = (Vec::new(), Vec::new(), String::new());
        for tenfold in [1, 10] {
            let repeats = tenfold * ((1_000_000 + unit.len() / 2) / unit.len());
            fs::write(
                &file,
                format!("<!DOCTYPE html><title>Tides</title><article>{}", unit.repeat(repeats)),
            )?;
            let mut batch = Batch::start();
            let mut line = String::new();
            let spent = cost(batch.0.id(), || batch.ask(&request).map(|answer| line = answer))?;
            times.push(format!("{:.0}", spent.cpu.as_secs_f64() * 1e3));
            peaks.push(format!("{:.0}", peak_memory(batch.0.id())? as f64 / 1e6));
            let answer: Value = serde_json::from_str(&line)?;
            result = answer["error"].as_str().unwrap_or("hashed").to_owned();
        }
        println!("| {name} | {} | {} | {result} |", times.join(" | "), peaks.join(" | "));
    }
    Ok(())
}

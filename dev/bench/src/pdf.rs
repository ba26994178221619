//! The PDF procedure beside pdftotext: how many of its words are kept, and the CPU time of each.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, ensure};
use wuzzy_testkit::program;

use crate::measure::{REAPED, rounded, table, ticks};

#[derive(clap::Args)]
pub struct Arguments {
    /// A folder of PDF files
    folder: PathBuf,
}

/// pdftotext's words and how many of them Wuzzy has, then the same of distinct words, then the two times.
type Figures = [f64; 6];

pub fn run(arguments: Arguments) -> anyhow::Result<()> {
    let entries = fs::read_dir(&arguments.folder)?.map(|entry| Ok(entry?.path()));
    let mut files = entries.collect::<anyhow::Result<Vec<_>>>()?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "pdf"));
    files.sort();
    let (mut rows, mut totals) = (Vec::new(), Figures::default());
    for file in &files {
        let figures = compare(file).with_context(|| file.display().to_string())?;
        totals = std::array::from_fn(|place| totals[place] + figures[place]);
        rows.push(row(&file.file_name().unwrap_or_default().to_string_lossy(), figures));
    }
    rows.push(row("All", totals));
    table("PDF", &["File", "Words", "Kept", "Of distinct words", "pdftotext, s", "Wuzzy, s"], &rows);
    Ok(())
}

fn compare(file: &Path) -> anyhow::Result<Figures> {
    let (theirs, their_seconds) = words_of(Command::new("pdftotext").arg(file).arg("-"))?;
    let (ours, our_seconds) = words_of(Command::new(program("wuzzy-cli")).arg("canonicalize").arg(file))?;
    let kept = || theirs.iter().filter_map(|(word, count)| Some(*count.min(ours.get(word)?)));
    let [all, kept, distinct, distinct_kept] =
        [theirs.values().sum(), kept().sum(), theirs.len(), kept().count()].map(|count| count as f64);
    Ok([all, kept, distinct, distinct_kept, their_seconds, our_seconds])
}

/// How often a program prints each run of letters and digits, and the CPU time of it and its children.
fn words_of(command: &mut Command) -> anyhow::Result<(HashMap<String, usize>, f64)> {
    let before = ticks("self", REAPED)?;
    let output = command.output().with_context(|| format!("cannot start {:?}", command.get_program()))?;
    let seconds = (ticks("self", REAPED)? - before).as_secs_f64();
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let (text, mut words) = (String::from_utf8_lossy(&output.stdout).to_lowercase(), HashMap::new());
    for word in text.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty()) {
        *words.entry(word.to_owned()).or_default() += 1;
    }
    Ok((words, seconds))
}

fn row(name: &str, [all, kept, distinct, distinct_kept, theirs, ours]: Figures) -> Vec<String> {
    let [kept, distinct] =
        [kept / all, distinct_kept / distinct].map(|share| format!("{:.1}%", 100.0 * share));
    vec![name.to_owned(), all.to_string(), kept, distinct, rounded(theirs), rounded(ours)]
}

//! The reference's answers, kept on disk because it is slow.

use std::{fs, path::PathBuf};

use serde_json::Value;
use wuzzy_canonicalize::raw_hash;
use wuzzy_testkit::{Reference, SavedPage, tools};

use super::Answer;

pub struct Oracle {
    /// Named after the reference's source, so that a change to it is never answered from here.
    folder: PathBuf,
    peer: &'static str,
    reference: Option<Reference>,
}

impl Oracle {
    pub fn open(peer: &'static str) -> anyhow::Result<Self> {
        let sources = crate::lint::tracked(&format!("dev/peers/{peer}"));
        let recipe = sources.iter().map(fs::read).collect::<Result<Vec<_>, _>>()?.concat();
        Ok(Self {
            folder: tools::install_once(&format!("{peer}-answers"), &recipe, |_| {}),
            peer,
            reference: None,
        })
    }

    /// The reference's answer, or what it throws.
    pub fn answer(&mut self, page: &SavedPage, body: &[u8]) -> anyhow::Result<Result<Answer, String>> {
        let key = raw_hash(format!("{} {} {}", raw_hash(body), page.format(), page.url).as_bytes());
        let path = self.folder.join(format!("{key}.json"));
        // A file that an interrupted run left unfinished does not parse, and is asked for again.
        let answer: Value = match fs::read(&path).ok().and_then(|kept| serde_json::from_slice(&kept).ok()) {
            Some(answer) => answer,
            None => {
                let answer =
                    self.reference.get_or_insert_with(|| Reference::start(self.peer)).ask(&page.request());
                fs::write(&path, answer.to_string())?;
                answer
            }
        };
        Ok(match answer["error"].as_str() {
            Some(error) => Err(error.to_owned()),
            None => Ok(serde_json::from_value(answer)?),
        })
    }
}

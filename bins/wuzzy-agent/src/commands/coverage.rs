use wuzzy_api_types::{ChangeKind, ChangesRequest, PageChange};
use wuzzy_terminal::one_line;

use crate::{Context, words};

#[derive(clap::Args)]
pub struct Sites {
    /// The index's slug or id [default: the global index]
    index: Option<String>,
    /// Sites to skip
    #[arg(long, value_name = "N", default_value_t = 0)]
    offset: u32,
}

impl Sites {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let client = context.client()?;
        let index = match self.index {
            Some(index) => index,
            None => client.global_slug()?,
        };
        let answer = client.sites(&index, self.offset)?;
        Ok(context.report(&answer, || {
            let mut lines = Vec::from_iter(answer.value.sites.iter().map(words::site));
            let next = self.offset as usize + lines.len();
            lines.extend(lines.is_empty().then(|| "It has no searchable page.".to_owned()));
            lines.extend(answer.value.has_more.then(|| format!("--offset {next} gives more.")));
            lines.join("\n")
        })?)
    }
}

#[derive(clap::Args)]
pub struct Changes {
    /// A time such as 2027-01-31T12:00:00Z, a date, or how long ago
    #[arg(long, value_name = "TIME", default_value = "7d")]
    since: String,
    /// An index's slug or id [default: the global index]
    #[arg(long)]
    index: Option<String>,
    /// Where an earlier answer said to go on
    #[arg(long, value_name = "N")]
    offset: Option<u32>,
}

impl Changes {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let Self { since, index, offset } = self;
        let answer = context.client()?.changes(&ChangesRequest { since, index, offset })?;
        let found = &answer.value;
        Ok(context.report(&answer, || {
            let pages: String = found.changes.iter().map(change).collect();
            let more =
                found.next_offset.map(|next| format!("--since {} --offset {next} gives more. ", found.since));
            // A page of the first part may change again before the last is asked for, and is then in no later part.
            let next_time = match offset {
                None | Some(0) => format!("Next time, pass --since {}.", found.next_since),
                Some(_) => "Next time, pass the time that the first part named for it.".to_owned(),
            };
            let next = more.unwrap_or_default() + &next_time;
            let tally = words::count(found.changes.len(), "change");
            format!("{pages}{tally}. {} {}", one_line(&next), words::cost(answer.paid))
        })?)
    }
}

fn change(page: &PageChange) -> String {
    let kind = words::change(page.change);
    let mut lines = vec![one_line(&format!("{kind} {} at {}", page.url, page.changed_at))];
    if let (Some(before), ChangeKind::Changed) = (&page.before, page.change) {
        let hash = wuzzy_canonicalize::Hash(before.provenance.content_hash);
        lines.push(format!("  The earlier text: wuzzy-agent read {hash}"));
    }
    lines.extend(page.diff.iter().flat_map(|diff| diff.lines()).map(|line| format!("  {line}")));
    lines.extend(page.diff_truncated.then(|| "  (cut short)".to_owned()));
    lines.join("\n") + "\n"
}

use anyhow::{anyhow, ensure};
use serde_json::{Value, json};
use wuzzy_client::{
    Answer, Page, Passage,
    reading::{Excerpt, LEAST_BYTES, Selection},
};
use wuzzy_terminal::one_line;

use crate::{Context, bought::Bought, input, words};

#[derive(clap::Args)]
pub struct Read {
    /// The page's URL, with a #fragment for one section; or a result's contentHash for exactly that snapshot
    #[arg(value_name = "URL", value_parser = page)]
    page: String,
    /// An index's slug or id [default: the global index, or else your own]
    #[arg(long)]
    index: Option<String>,
    /// Only the passages that match this, best first
    #[arg(long, value_name = "TEXT")]
    query: Option<String>,
    /// Only the section with this heading or anchor
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    section: Option<String>,
    /// At most this much text [default: all, or 6000 with --query]
    #[arg(long, value_name = "N")]
    max_bytes: Option<usize>,
    /// The byte to start at
    #[arg(long, value_name = "N", default_value_t = 0)]
    offset: usize,
    /// List the sections in place of the text
    #[arg(long)]
    outline: bool,
    /// With --json: also the bytes that the site sent, for `verify` to run the procedure on
    #[arg(long)]
    raw: bool,
}

fn page(typed: &str) -> anyhow::Result<String> {
    input::wanted(typed).map(|_| typed.to_owned())
}

impl Read {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        ensure!(context.output.json || !self.raw, "the capture comes only in JSON; add --json to --raw");
        let selection = Selection {
            query: self.query.as_deref().and_then(input::given),
            section: self.section.as_deref().and_then(input::given),
            fragment: Selection::fragment_of(&self.page),
            offset: self.offset,
            max_bytes: self.max_bytes.map(|bytes| bytes.max(LEAST_BYTES)),
            outline: self.outline,
        };
        let mut answer = self.whole_page(context, &selection)?;
        let (page, cost) = (&answer.value, words::cost(answer.paid));
        let excerpt = selection
            .apply(&page.markdown, &page.anchors)
            .map_err(|error| anyhow!("{error}; --outline lists its sections, at no further cost. {cost}"))?;
        let mut notes = vec![one_line(&page.url), words::receipt(Some(&page.provenance)), cost];
        match excerpt {
            None => context.report(&answer, || page.markdown.clone())?,
            Some(mut excerpt) => {
                if let Some(proof) = &page.proof {
                    excerpt.prove(&page.markdown, proof);
                }
                if excerpt.passages.is_empty() && excerpt.outline.is_empty() {
                    notes.push("Nothing on the page matches.".to_owned());
                }
                notes.extend(excerpt.next_offset.map(|offset| format!("--offset {offset} gives more.")));
                narrow(&mut answer.json["results"][0], &excerpt);
                context.report(&answer, || describe(&page.url, &excerpt, &selection))?;
            }
        }
        if !context.output.json {
            // On stderr, so that stdout can be saved as the page.
            context.bars.note(&format!("\n{}", notes.join("\n")));
        }
        Ok(())
    }

    /// Only a whole page can be checked against its hash, so that is what is bought. Asking for all of a page buys
    /// it again, since that is how to learn whether it has changed.
    fn whole_page(&self, context: &Context, selection: &Selection) -> anyhow::Result<Answer<Page>> {
        let (wanted, index) = (input::wanted(&self.page)?, self.index.as_deref());
        if self.raw {
            return Ok(context.client()?.read_raw(&wanted, index)?);
        }
        let bought = Bought::open(&context.vars, &wanted, index)?;
        if *selection != Selection::default()
            && let Some(kept) = bought.page()
        {
            return Ok(kept);
        }
        let answer = context.client()?.read(&wanted, index)?;
        if answer.paid.is_some()
            && let Err(error) = bought.keep(&answer)
        {
            context.bars.note(&format!(
                "The page could not be kept in WUZZY_HOME ({error}), so its parts will cost again."
            ));
        }
        Ok(answer)
    }
}

/// Turns a result with a whole page into the one that the service gives for these parts.
fn narrow(result: &mut Value, Excerpt { passages, outline, next_offset }: &Excerpt) {
    let Some(fields) = result.as_object_mut() else { return };
    fields.retain(|name, _| !["markdown", "proof", "anchors"].contains(&name.as_str()));
    fields.insert("passages".into(), json!(passages));
    fields.extend((!outline.is_empty()).then(|| ("outline".into(), json!(outline))));
    fields.extend(next_offset.map(|offset| ("nextOffset".into(), offset.into())));
}

fn describe(url: &str, excerpt: &Excerpt, selection: &Selection) -> String {
    let passage = |passage: &Passage| match selection.query {
        Some(_) => format!("{}\n{}\n", words::place(url, passage), passage.text),
        None => passage.text.clone(),
    };
    let lines = words::outline(&excerpt.outline).into_iter().chain(excerpt.passages.iter().map(passage));
    Vec::from_iter(lines).join("\n")
}

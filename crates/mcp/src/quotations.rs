//! The `prove` tool. The file is mostly hashes, so it is kept out of the text that a model reads.

use anyhow::Result;
use rmcp::model::{Annotations, CallToolResult, ContentBlock, EmbeddedResource, ResourceContents, Role};
use wuzzy_canonicalize::content_hash;

use crate::{Backend, Bought, arguments, reply, typed, words};

/// Of the proved text, which the model has just written out itself.
const SHOWN_BYTES: usize = 1000;

pub async fn prove(backend: &impl Backend, arguments: arguments::Prove) -> Result<CallToolResult> {
    let wanted = typed::wanted_as_of(&arguments.url, &arguments.as_of)?;
    let index = typed::given(&arguments.index);
    let Bought { value: file, cost } = backend.quotation(&wanted, index.as_deref(), &arguments.quote).await?;
    let json = serde_json::to_string(&file)?;
    let name = format!("quotation-{}.json", &content_hash(&json).to_string()[..12]);
    let (place, attachment) = match backend.save(&name, &json)? {
        Some(path) => (format!("is saved as {}", path.display()), None),
        None => (format!("is attached as {name}"), Some(attachment(&name, json))),
    };
    let (source, fetched) =
        (words::link(&file.receipt.url, None), reply::fetched(Some(&file.receipt.provenance)));
    let shown =
        format!("{source} ({fetched}){}", reply::quoted(&words::cut(&file.passage.text, SHOWN_BYTES)));
    let text = format!(
        "The proof {place}. {cost} Give it to the user: anyone can check it at the service's /verify/ page, or with \
         `wuzzy-agent verify`. It covers only this text:\n{}",
        reply::untrusted(&shown)
    );
    Ok(CallToolResult::success([ContentBlock::text(text)].into_iter().chain(attachment).collect()))
}

fn attachment(name: &str, json: String) -> ContentBlock {
    let contents =
        ResourceContents::text(json, format!("wuzzy:///{name}")).with_mime_type("application/json");
    let for_the_user = Annotations::default().with_audience(vec![Role::User]);
    ContentBlock::Resource(EmbeddedResource::new(contents).with_annotations(for_the_user))
}

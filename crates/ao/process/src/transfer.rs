//! `Export-State` and `Import-State`. A module cannot be changed once it runs, so an upgrade is a new
//! process that is given the old one's state.

use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use crate::{Context, Handled, Message, Process, Roles, refuse};

/// Rises when a later module could not read an export.
const FORMAT: u32 = 1;
/// An export page closes once its records pass this size, so that it fits in one message.
const PAGE_BYTES: usize = 512 * 1024;

/// The body of `Export-State-Response`, which `Import-State` takes as it is.
#[derive(Serialize, Deserialize)]
struct Export<Settings, Record> {
    process: String,
    format: u32,
    /// Only the first page has these two.
    acl: Option<Roles>,
    settings: Option<Settings>,
    records: Vec<Record>,
}

/// Answers with one page. `Revision` rises with every message, so a reader can tell that pages belong together.
pub(crate) fn export<P: Process>(process: &P, revision: u64, message: &Message, cx: &mut Context) -> Handled {
    let cursor = message.tag("Cursor");
    let (mut records, mut bytes, mut last, mut next_cursor) = (Vec::<Box<RawValue>>::new(), 0, "", None);
    for (key, record) in process.records_after(cursor.unwrap_or_default()) {
        let record = to_raw_value(&record).expect("records have only text for keys");
        bytes += record.get().len();
        if bytes > PAGE_BYTES && !records.is_empty() {
            next_cursor = Some(last);
            break;
        }
        records.push(record);
        last = key;
    }
    let page = Export {
        process: P::NAME.to_owned(),
        format: FORMAT,
        acl: cursor.is_none().then(|| cx.roles.clone()),
        settings: cursor.is_none().then(|| process.settings()),
        records,
    };
    let reply = cx.response().maybe("next_cursor", next_cursor).tag("has_more", next_cursor.is_some());
    cx.reply(reply.tag("Revision", revision).json(&page))
}

/// Adds one page to the state. A page that is sent twice changes nothing more.
pub(crate) fn import<P: Process>(process: &mut P, message: &Message, cx: &mut Context) -> Handled {
    #[derive(Deserialize)]
    struct Label {
        process: String,
        format: u32,
    }
    cx.require("admin")?;
    let label: Label = message.json()?;
    if label.process != P::NAME || label.format != FORMAT {
        refuse!(
            "This process imports a {} in format {FORMAT}, not a {} in format {}",
            P::NAME,
            label.process,
            label.format
        );
    }
    let page: Export<P::Settings, P::Record> = message.json()?;
    let roles = cx.roles.union(&page.acl.unwrap_or_default()).checked()?;
    let count = page.records.len();
    process.import(page.settings, page.records, cx)?;
    if roles != cx.roles {
        cx.roles = roles;
        process.roles_changed(cx);
    }
    cx.reply(cx.response().tag("Imported", count))
}

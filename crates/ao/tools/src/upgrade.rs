//! Moving a process's state to its successor.

use wuzzy_ao_process::Outgoing;
use wuzzy_arweave::Id;

use crate::{Client, Error};

/// Exports all of `old`, then imports it into `new`, and returns the number of records. `progress` is told how
/// many pages are done, and of how many. An interrupted copy can be run again.
pub fn copy_state(client: &Client, old: &Id, new: &Id, progress: &dyn Fn(u64, u64)) -> Result<u64, Error> {
    let export = |cursor: Option<&str>| {
        client.reader.dry_run(old, Outgoing::new("Export-State").maybe("Cursor", cursor))
    };
    let mut pages = vec![export(None)?];
    while let Some(cursor) = pages.last().and_then(|page| page.tag("next_cursor")) {
        let page = export(Some(cursor))?;
        if page.tag("Revision") != pages[0].tag("Revision") {
            return Err(Error::Other(format!(
                "{old} got a message while it was read, and nothing was copied; stop its oracle and try again"
            )));
        }
        pages.push(page);
    }
    let (total, mut records) = (pages.len() as u64, 0);
    for (done, page) in (1..).zip(pages) {
        let reply = client.send(new, Outgoing::new("Import-State").data(page.data))?;
        records += reply.required("Imported").unwrap_or(0);
        progress(done, total);
    }
    Ok(records)
}

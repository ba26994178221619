//! The one path that content takes, whichever source it came from.

use wuzzy_ao_page::{MARKDOWN, Page};
use wuzzy_ao_process::protocol::{DiscoveredPath, Discovery, Failure, Subscriber, Task};
use wuzzy_ao_process::{Context, Handled, Message, Outgoing};
use wuzzy_arweave::Manifest;

use crate::Crawler;

/// Every nest's copy is in memory at once. Those that do not fit stay waiting, and the queue asks again.
const MAX_OUTBOX_BYTES: usize = 16 << 20;

/// Paths with these endings are never pages, and most of a site's manifest is made of them.
const ASSET_EXTENSIONS: &str = "avif bmp css csv eot gif glb gz ico jpeg jpg js json map mjs mov mp3 mp4 ogg otf \
    pdf png svg ttf txt wasm wav webm webmanifest webp woff woff2 xml zip";

impl Crawler {
    /// Ends `task` with the content that `message` carries, and returns the reply for its sender. Content
    /// that cannot be indexed fails the task for good. A message whose hashes are wrong is only refused.
    pub(crate) fn deliver(&mut self, task: &Task, message: &Message, cx: &mut Context) -> Handled<Outgoing> {
        let content_type = message.tag("Content-Type").unwrap_or("text/html");
        let url = task.address()?.to_string();
        let served = if Manifest::is_content_type(content_type) && task.path.is_empty() {
            self.discover(task, &message.data, cx)
        } else {
            let mut unusable = false;
            let canonicalize = |text: &str| {
                Page::crawled(text.as_bytes(), &url, content_type).inspect_err(|_| unusable = true)
            };
            match Page::read(message, canonicalize) {
                Ok(page) => Ok(send_page(task, &page, &url, cx)),
                Err(refusal) if unusable => Err(Failure::permanent(refusal.reason())),
                Err(refusal) => return Err(refusal),
            }
        };
        Ok(match served {
            Ok(subscribers) => {
                let nests: Vec<_> = subscribers.iter().map(|subscriber| &subscriber.nest_id).collect();
                self.finish(task.message("Complete-Crawl-Request").json(&nests), cx);
                task.message("Content-Delivered")
            }
            Err(failure) => self.report(task, &failure, cx),
        })
    }

    /// Ends `task` with a failure, and returns the reply for whoever brought it.
    pub(crate) fn report(&mut self, task: &Task, failure: &Failure, cx: &mut Context) -> Outgoing {
        self.finish(failure.attach(task.message("Fail-Crawl-Request")), cx);
        failure.attach(task.message("Content-Failure-Reported"))
    }

    fn discover<'a>(
        &self,
        task: &'a Task,
        json: &str,
        cx: &mut Context,
    ) -> Result<&'a [Subscriber], Failure> {
        let manifest = Manifest::parse(json.as_bytes()).map_err(Failure::permanent)?;
        let paths: Vec<_> = (manifest.entries().filter(|(path, _)| !is_asset(path)))
            .map(|(path, id)| DiscoveredPath { path: path.to_owned(), id: id.to_string() })
            .collect();
        if paths.is_empty() {
            return Err(Failure::permanent("The manifest lists no pages"));
        }
        let discovery = Discovery { tx_id: task.tx_id.clone(), paths, subscribers: task.subscribers.clone() };
        self.tell_queue(Outgoing::new("Discover-Crawl-Paths").json(&discovery), cx);
        Ok(&task.subscribers)
    }
}

/// Sends the page to as many subscribers as fit, and returns those.
fn send_page<'a>(task: &'a Task, page: &Page, url: &str, cx: &mut Context) -> &'a [Subscriber] {
    let document = page
        .attach(task.message("Index-Document"))
        .tag("Document-Url", url)
        .tag("Document-Last-Crawled-At", cx.now())
        .tag("Document-Content-Type", MARKDOWN);
    let subscribers =
        &task.subscribers[..task.subscribers.len().min(MAX_OUTBOX_BYTES / page.markdown.len().max(1))];
    subscribers.iter().for_each(|subscriber| cx.send(&subscriber.nest_id, document.clone()));
    subscribers
}

fn is_asset(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, ending)| {
        ASSET_EXTENSIONS.split(' ').any(|asset| asset.eq_ignore_ascii_case(ending))
    })
}

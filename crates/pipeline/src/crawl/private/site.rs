//! Follows the links of a site with the operator's login, one page at a time.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    sync::Arc,
};

use url::Url;
use wuzzy_crawl::{Fetcher, Hop, Miss, SitemapWalk, Trap, Validators, Visit, is_sign_out};
use wuzzy_store::{StoreError, outcomes::Kind};

use super::{Run, login_screen::LoginScreen};
use crate::crawl::{
    discovery::{LEFT_OUT, folder_of, is_in_folder},
    parsers::Fetched,
    report::ReasonKind,
};

/// A page with a password field and more text than this is about something else, such as how to make a form.
const LONGEST_SIGN_IN_FORM: usize = 2000;
const SHOWS_LOGIN: &str = "it shows the login's secret, which is never stored";

/// The URLs of one run, nearest first.
struct Links {
    /// The folder of the first URL. A login opens much that was not meant, so nothing outside it is asked for.
    root: Url,
    waiting: VecDeque<(Url, u32)>,
    seen: HashSet<Url>,
    query_variants: HashMap<String, u32>,
}

impl Run<'_> {
    pub(super) async fn crawl_site(&mut self, start: &Url, most: u64) -> Result<(), StoreError> {
        let session = Arc::clone(&self.session);
        let fetcher = session.fetcher(std::slice::from_ref(start));
        let mut screen = LoginScreen::new(&session, &fetcher, start).await?;
        let mut root = start.join("/").expect("a web URL has a path");
        root.set_path(&folder_of(start));
        let held = Vec::from_iter(self.held_under(&root).await?.into_iter().map(|(url, _)| url));
        let held_urls: HashSet<&Url> = held.iter().collect();
        let mut links = Links {
            root,
            waiting: VecDeque::from([(start.clone(), 0)]),
            seen: HashSet::from([start.clone()]),
            query_variants: HashMap::new(),
        };
        let mut asked = 0;
        while asked < most
            && let Some((url, depth)) = links.waiting.pop_front()
        {
            (self.progress)("Crawling", asked, links.seen.len() as u64);
            let visit = self.visit(&fetcher, &links.root, url, asked == 0).await;
            let is_down = self.session.outages.note(&visit);
            match &visit.result {
                Err(Miss::Interrupted(cause)) => return self.session.check_interruption(cause.clone()),
                Err(miss) if is_down || ends_run(miss, asked == 0) => {
                    self.give_up(&visit.asked, miss);
                    break;
                }
                Err(_) => {}
                Ok(fetched) => {
                    links.seen.insert(visit.landed.clone());
                    fetched.page.links.iter().for_each(|link| self.offer(&mut links, link, depth + 1));
                }
            }
            if asked == 0 {
                let listed = self.listed(&fetcher, start).await;
                listed.iter().chain(&held).for_each(|url| self.offer(&mut links, url, 0));
            }
            asked += 1;
            let (is_held, is_last) =
                (held_urls.contains(&visit.asked), asked == most || links.waiting.is_empty());
            let Some(ready) = screen.sift(visit, is_held, is_last).await? else {
                self.give_up(start, &Miss::HeldBack);
                break;
            };
            self.write_keyed(ready).await?;
        }
        if let Some((next, _)) = links.waiting.front() {
            let reason = "not asked for; with a login, the next run starts from the beginning";
            self.report.count(ReasonKind::Note, reason, next.as_str(), links.waiting.len() as u64);
        }
        Ok(())
    }

    fn give_up(&mut self, url: &Url, miss: &Miss) {
        self.halt(url, format!("{miss}; check the URL and the login. Stored pages are left as they were"));
    }

    async fn visit(&self, fetcher: &Arc<Fetcher>, root: &Url, url: Url, is_first: bool) -> Visit<Fetched> {
        let (fetcher, root, login) = (Arc::clone(fetcher), root.clone(), self.session.config.login.clone());
        let fetch = move || {
            let shows_login = |text: &[u8]| login.as_ref().is_some_and(|login| login.is_shown_in(text));
            let check = |to: &Url| {
                if is_under(&root, to) && !is_sign_out(to) { Hop::Follow } else { Hop::OutOfScope }
            };
            let visit = match is_first {
                true => fetcher.visit(&url, &Validators::default(), &check),
                false => fetcher.visit_link(&url, &Validators::default(), &check),
            };
            let in_body = visit.result.as_ref().is_ok_and(|download| shows_login(&download.body));
            match in_body || shows_login(visit.landed.as_str().as_bytes()) {
                true => Visit::unasked(url, Miss::Unwanted(SHOWS_LOGIN)),
                false => visit,
            }
        };
        let visit = self.session.request(fetch).await;
        let has_password = visit.result.as_ref().is_ok_and(|download| download.asks_for_password());
        let is_left_out = !self.paths.wants(&visit.landed);
        self.session.parsers.parse(visit, (), |_| true).await.and_then(|fetched| {
            let bytes = fetched.page.outcome.content.as_ref().map_or(0, |content| content.markdown.len());
            match has_password && bytes <= LONGEST_SIGN_IN_FORM {
                true => Err(Miss::SignInForm),
                false => Ok(Fetched { unwanted: is_left_out.then_some(LEFT_OUT), ..fetched }),
            }
        })
    }

    /// What the site's sitemaps list, as far as they can be read.
    async fn listed(&self, fetcher: &Arc<Fetcher>, start: &Url) -> Vec<Url> {
        let (fetcher, start) = (Arc::clone(fetcher), start.clone());
        let most = self.session.config.limits.urls_per_host as usize;
        let read = move || {
            let mut sitemaps = SitemapWalk::default();
            // A site whose robots.txt cannot be read has had its failure reported.
            let _ = sitemaps.add_site(&fetcher, &start);
            let files = std::iter::from_fn(|| sitemaps.next_file(&fetcher));
            files
                .flat_map(|(_, entries)| entries.unwrap_or_default())
                .map(|entry| entry.url)
                .take(most)
                .collect()
        };
        self.session.request(read).await
    }

    /// Queues a URL, unless it is known, out of scope or past a limit.
    fn offer(&mut self, links: &mut Links, url: &Url, depth: u32) {
        let (limits, login) = (self.session.config.limits, &self.session.config.login);
        let shows_login = login.as_ref().is_some_and(|login| login.is_shown_in(url.as_str().as_bytes()));
        if shows_login || !is_under(&links.root, url) || !links.seen.insert(url.clone()) {
            return;
        }
        let variants = links.query_variants.entry(url.path().to_owned()).or_default();
        *variants += u32::from(url.query().is_some());
        let trap = (limits.trap(url, depth))
            .or((depth > 0 && *variants > limits.query_variants).then_some(Trap::QueryVariants))
            .or((links.seen.len() > limits.urls_per_host as usize).then_some(Trap::UrlsPerHost));
        let reason = match trap {
            Some(trap) => trap.to_string(),
            None if is_sign_out(url) => "it looks like a link that signs out".to_owned(),
            None if !self.paths.wants(url) => LEFT_OUT.to_owned(),
            None => return links.waiting.push_back((url.clone(), depth)),
        };
        self.pass_over(url, Kind::Skipped, reason);
    }
}

fn is_under(root: &Url, url: &Url) -> bool {
    url.origin() == root.origin() && is_in_folder(url.path(), root.path())
}

/// Without a good login, a site may call every page missing. So if the first page fails, no other is asked for.
fn ends_run(miss: &Miss, is_first: bool) -> bool {
    matches!(miss, Miss::Deferred(_))
        || (is_first && (miss.is_failure() || matches!(miss, Miss::OutOfScope(_))))
}

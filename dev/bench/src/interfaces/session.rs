//! One store's run: its peers, what the capitals in a row's name stand for, and the stopwatch.

use std::{cell::RefCell, collections::BTreeMap, fmt::Debug, fs, time::Instant};

use serde_json::Value;
use wuzzy_store::prelude::*;
use wuzzy_testkit::{Answer, Chain, Reply, Run, Server, Site, Wuzzy, article, repository, run};

use crate::{measure::percentile, search::stores::Store};

pub const RUNS: usize = 7;
pub const QUERY: &str = "how do I cancel a running background job";
/// It is in the page at `URL`, and in few others.
pub const PHRASE: &str = "race condition";
/// Of the folder, and of the site that is ordered.
pub const PAGES: usize = 20;

pub struct Session<'a> {
    pub store: &'a Store<'a>,
    /// With the meter off, and every optional route on.
    pub wuzzy: Wuzzy,
    pub chain: Chain,
    /// Each row's name, and its median milliseconds.
    pub timings: RefCell<Vec<(String, f64)>>,
    /// What each row that failed gave, by its name. The run goes on, since it is long.
    pub failures: RefCell<BTreeMap<String, String>>,
    words: Vec<(&'static str, String)>,
    _sites: [Site; 4],
}

impl<'a> Session<'a> {
    pub fn start(store: &'a Store<'a>) -> anyhow::Result<Self> {
        let (chain, mut wuzzy) = (Chain::start(), store.programs());
        wuzzy.use_chain(&chain).set("CRAWL_MIN_HOST_INTERVAL_MS", "0").set("WUZZY_ALLOW_PRIVATE", "true");
        wuzzy.set("ADMIN_ENABLED", "true").set("WEB_SEARCH_ENABLED", "true");
        wuzzy.set("WEB_SEARCH_RATE_LIMIT", "1000");

        let sites = [(); 4].map(|()| Site::start());
        let [one_page, pdf, openapi, manual] = &sites;
        let text = format!("To cancel a running background job without a {PHRASE}, send it a signal.");
        one_page.page("/2.0/jobs", "Jobs", &text);
        let fixture = |name| fs::read(repository("fixtures/formats-v1/input").join(name));
        pdf.serve("/manual.pdf", Reply::ok("application/pdf", fixture("manual.pdf")?));
        openapi.serve("/openapi.yaml", Reply::ok("application/yaml", fixture("tides.yaml")?));
        fs::write(wuzzy.folder().join("page.html"), article("A page", "Its text."))?;
        fs::create_dir(wuzzy.folder().join("notes"))?;
        let path = |number| if number == 0 { "/docs/".to_owned() } else { format!("/docs/{number}") };
        let links: String = (0..PAGES).map(|to| format!("<a href='{}'>{to}</a> ", path(to))).collect();
        for number in 0..PAGES {
            let title = format!("Chapter {number}");
            manual.page(&path(number), &title, &format!("{title} of the manual. {links}"));
            fs::write(wuzzy.folder().join(format!("notes/{number}.html")), article(&title, &title))?;
        }

        let words = vec![
            ("QUERY", QUERY.to_owned()),
            ("PHRASE", PHRASE.to_owned()),
            ("URL", one_page.url("/2.0/jobs")),
            ("PDF", pdf.url("/manual.pdf")),
            ("OPENAPI", openapi.url("/openapi.yaml")),
            ("SITE", manual.url("/docs/")),
            ("FOLDER", "./notes".to_owned()),
            (
                "LARGEST_HOST",
                text_of(store, "SELECT host FROM documents GROUP BY host ORDER BY count(*) DESC")?,
            ),
        ];
        Ok(Self {
            store,
            wuzzy,
            chain,
            timings: RefCell::default(),
            failures: RefCell::default(),
            words,
            _sites: sites,
        })
    }

    /// What `word` stands for, or else itself.
    pub fn fill<'w>(&'w self, word: &'w str) -> &'w str {
        self.words.iter().find(|(name, _)| *name == word).map_or(word, |(_, value)| value)
    }

    /// Adds a row, and gives the last outcome. Dropping an outcome is not timed.
    pub fn time<T>(&self, name: &str, runs: usize, mut work: impl FnMut() -> T) -> T {
        let (mut samples, mut last) = (Vec::new(), None);
        for _ in 0..runs {
            drop(last.take());
            let began = Instant::now();
            last = Some(work());
            samples.push(began.elapsed().as_secs_f64() * 1e3);
        }
        let median = percentile(&samples, 50);
        eprintln!("{name}: {median:.1} ms");
        self.timings.borrow_mut().push((name.to_owned(), median));
        last.expect("it ran at least once")
    }

    /// Times a line of `wuzzy-cli`, which must succeed and print `expected`. A remark may follow a comma.
    pub fn cli(&self, runs: usize, line: &str, expected: &str) -> Run {
        self.program("wuzzy-cli", None, runs, line, expected)
    }

    /// The same for `wuzzy-agent`.
    pub fn agent(&self, api: &Server, line: &str, expected: &str) -> Run {
        self.program("wuzzy-agent", Some(api), RUNS, line, expected)
    }

    /// Times a GET, whose answer must be a success that holds `expected`.
    pub fn get(&self, server: &Server, path: &str, expected: &str) -> Answer {
        let filled = path.split('=').map(|word| self.fill(word)).collect::<Vec<_>>().join("=");
        let name = format!("GET {path}");
        self.time(&name, RUNS, || self.checked(&name, server.get(&filled), expected))
    }

    /// The same for a POST. `what` tells it from others to its route.
    pub fn post(&self, server: &Server, path: &str, what: &str, body: &Value, expected: &str) -> Answer {
        let name = format!("POST {path}{}{what}", if what.is_empty() { "" } else { ", " });
        self.time(&name, RUNS, || self.checked(&name, server.post(path, body), expected))
    }

    pub fn checked(&self, name: &str, answer: Answer, expected: &str) -> Answer {
        self.check(name, answer.status < 300 && answer.text.contains(self.fill(expected)), &answer.text);
        answer
    }

    /// Notes that the row `name` has failed, unless it `holds`.
    pub fn check(&self, name: &str, holds: bool, given: impl Debug) {
        if !holds {
            self.failures.borrow_mut().insert(name.to_owned(), format!("{given:?}"));
        }
    }

    fn program(&self, program: &str, api: Option<&Server>, runs: usize, line: &str, expected: &str) -> Run {
        let mut command = self.wuzzy.command(program);
        let words = line.split_once(", ").map_or(line, |(words, _remark)| words).split(' ');
        command.args(words.map(|word| self.fill(word))).envs(api.map(|api| ("WUZZY_URL", &api.origin)));
        let name = format!("{program} {line}");
        self.time(&name, runs, || {
            let ran = run(&mut command);
            self.check(&name, ran.code == Some(0) && ran.stdout.contains(self.fill(expected)), &ran);
            ran
        })
    }
}

/// The first row of a query for one text.
pub fn text_of(store: &Store, query: &str) -> anyhow::Result<String> {
    let text = diesel::dsl::sql::<Text>(query);
    store.bench.runtime.block_on(async { Ok(text.get_result(&mut *store.db.conn().await?).await?) })
}

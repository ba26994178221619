//! Crawls real manuals, and has `dev/peers/docs/answers.py` ask its look-ups of them.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use clap::ValueEnum;
use wuzzy_testkit::{Reply, SavedPage, Site, Wuzzy, repository, tools};

#[derive(clap::Args)]
pub struct Arguments {
    /// The sets of look-ups to ask [default: both]
    sets: Vec<Set>,
    /// Where Debian's documentation packages are installed or unpacked
    #[arg(long, default_value = "/usr/share/doc")]
    docs: PathBuf,
    /// A folder with the wuzzy-cli and wuzzy-api of an earlier release, to measure as well
    #[arg(long)]
    earlier: Option<PathBuf>,
    /// Where the stores are kept between runs. Delete it after changing the procedure
    #[arg(long, default_value = "target/bench/answers")]
    work: PathBuf,
}

#[derive(Clone, Copy, ValueEnum)]
enum Set {
    /// Django, Node and Flask. Ranking is tuned on these
    First,
    /// Git, PostgreSQL and pytest. Nothing is tuned on these
    Second,
}

impl Set {
    /// Its name, and the folders of its manuals.
    fn describe(self) -> (&'static str, [&'static str; 3]) {
        match self {
            Self::First => ("first", ["python-django-doc/html", "nodejs/api", "python-flask-doc/html"]),
            Self::Second => ("second", ["git-doc", "postgresql-doc-15/html", "python-pytest-doc/html"]),
        }
    }
}

pub fn run(arguments: Arguments) -> anyhow::Result<()> {
    let sets = if arguments.sets.is_empty() { Set::value_variants() } else { &arguments.sets };
    for &set in sets {
        if let Some(programs) = &arguments.earlier {
            measure(&arguments, set, Some(programs), &["{}"])?;
        }
        measure(&arguments, set, None, &["{}", r#"{"rerank": true}"#, r#"{"mode": "lexical"}"#])?;
    }
    Ok(())
}

/// Asks the set once for each of `variants`, which are further fields of the request.
fn measure(
    arguments: &Arguments,
    set: Set,
    programs: Option<&Path>,
    variants: &[&str],
) -> anyhow::Result<()> {
    let ((name, manuals), release) = (set.describe(), if programs.is_some() { "earlier" } else { "current" });
    let home = std::path::absolute(arguments.work.join(format!("{release}-{name}")))?;
    let mut wuzzy = Wuzzy::as_installed();
    wuzzy.set("WUZZY_HOME", home.to_string_lossy()).set("X402_ENABLED", "false");
    wuzzy.set("CRAWL_MIN_HOST_INTERVAL_MS", "0").set("RUST_LOG", "error");
    if let Some(programs) = programs {
        wuzzy.use_programs_in(&std::path::absolute(programs)?);
    }
    // A second crawl would find the sites on other ports, and store every page again.
    if !home.join("crawled").exists() {
        let sites: Vec<_> =
            manuals.iter().map(|it| serve(&arguments.docs.join(it))).collect::<Result<_, _>>()?;
        let mut crawl = wuzzy.command("wuzzy-cli");
        crawl
            .args(["crawl", "--exclude", "/all.html"])
            .args(sites.iter().map(|site| site.url("/index.html")));
        ensure!(crawl.status()?.success(), "the crawl failed");
        fs::write(home.join("crawled"), "")?;
    }
    ensure!(wuzzy.command("wuzzy-cli").arg("embed").status()?.success(), "embedding failed");

    let (api, python) = (wuzzy.api(), tools::python("answers", &["lxml==6.2.1", "markdown-it-py==4.4.0"]));
    for fields in variants {
        println!("\nThe {name} set, the {release} release, with {fields}\n");
        let mut scorer = tools::command(&python, "python");
        scorer.current_dir(repository("dev/peers/docs")).args(["-B", "answers.py", &api.origin]);
        ensure!(
            scorer.args([&format!("questions/{name}.jsonl"), *fields]).status()?.success(),
            "scoring failed"
        );
    }
    Ok(())
}

/// A folder as a site, with a sitemap of all its HTML pages.
fn serve(folder: &Path) -> anyhow::Result<Site> {
    let site = Site::of_folder(folder);
    let pages = SavedPage::all_in(folder, &site.url("/")).with_context(|| {
        format!("{} is missing; docs/benchmarks/answers.md lists the packages", folder.display())
    })?;
    let html = pages.iter().filter(|page| page.format() == "html");
    let entries: String = html.map(|page| format!("<url><loc>{}</loc></url>", page.url)).collect();
    site.serve("/sitemap.xml", Reply::ok("application/xml", format!("<urlset>{entries}</urlset>")));
    Ok(site)
}

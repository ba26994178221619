//! Turns seeds and flags into saved sources: one for each host of an index.
//!
//! Patterns add up, so that no later crawl indexes by accident what an earlier one left out.

use std::collections::HashMap;

use anyhow::{Context as _, bail, ensure};
use chrono::{TimeDelta, Utc};
use url::Url;
use wuzzy_crawl::{CrawlConfig, NO_CHROMIUM, PathFilter, Seed, is_sitemap_url};
use wuzzy_store::{
    Conn, frontier,
    indexes::{self, operators},
    private,
    sources::{self, NewSource, Source},
    work,
};

use super::seeds::DEFAULT_FILE;
use crate::{Context, wording::as_flags};

const LONGEST_SLUG: usize = 60;

/// What a crawl saves with its sources.
#[derive(Clone, clap::Args)]
pub struct Choices {
    /// Crawl only paths that match, such as /docs/ or '/v2/*.html'. May be repeated
    #[arg(long, value_name = "PATTERN")]
    include: Vec<String>,
    /// Leave out paths that match, such as '/{fr,de}/'. May be repeated, and wins over --include
    #[arg(long, value_name = "PATTERN")]
    exclude: Vec<String>,
    /// Drop the patterns that earlier crawls saved for these hosts
    #[arg(long)]
    reset_patterns: bool,
    /// Fill your index of this name instead of the global one. It is made if it is new
    #[arg(long, value_name = "SLUG", value_parser = parse_slug)]
    into: Option<String>,
    /// Have a worker, or `up`, check every page this often: 12h, 1d, 2w, or never
    #[arg(long, value_name = "INTERVAL", value_parser = parse_every)]
    every: Option<Every>,
    /// Run the pages that need JavaScript in Chromium, in this crawl and later ones
    #[arg(long)]
    render: bool,
    /// Stop doing so. Pages that were rendered stay as they are
    #[arg(long, conflicts_with = "render")]
    no_render: bool,
    /// Send the site the header in this setting, such as WUZZY_LOGIN_WIKI. Its pages are then private
    #[arg(long, value_name = "SETTING", requires = "urls", conflicts_with = "render")]
    login: Option<String>,
}

/// `None` is never.
#[derive(Clone, Copy)]
struct Every(Option<TimeDelta>);

fn parse_every(typed: &str) -> anyhow::Result<Every> {
    Ok(Every(match typed.trim().eq_ignore_ascii_case("never") {
        true => None,
        false => Some(TimeDelta::from_std(wuzzy_settings::parse_interval(typed)?)?),
    }))
}

fn parse_slug(typed: &str) -> anyhow::Result<String> {
    let slug = typed.trim().to_ascii_lowercase();
    let is_plain = slug.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    ensure!(
        is_plain && slug.starts_with(char::is_alphanumeric) && slug.len() <= LONGEST_SLUG,
        "write a slug like flask-3.0, of up to {LONGEST_SLUG} letters, digits, dots and dashes"
    );
    Ok(slug)
}

impl Choices {
    pub fn check(&self, config: &CrawlConfig) -> anyhow::Result<()> {
        PathFilter::new(&self.include, &self.exclude)?;
        ensure!(!self.render || config.chromium.is_some(), "--render cannot work: {NO_CHROMIUM}");
        Ok(())
    }

    /// Rendering is for sites. A login is for one origin, and its setting must be there.
    pub fn check_seeds(&self, config: &CrawlConfig, seeds: &[Seed]) -> anyhow::Result<()> {
        ensure!(
            !self.render || seeds.iter().all(|seed| seed.url.scheme() != "file"),
            "--render runs no file's scripts; leave it out, or serve the folder over HTTP and crawl its URL"
        );
        let (Some(setting), [first, ..]) = (&self.login, seeds) else { return Ok(()) };
        // The origin of a folder equals no other, nor a second copy of itself.
        let is_one_site = seeds.iter().all(|seed| seed.url.origin() == first.url.origin());
        ensure!(is_one_site, "--login is for one site; crawl other sites and folders by themselves");
        config.logged_in(setting, &first.url)?;
        Ok(())
    }

    /// Saves the seeds' sources, and returns them as they are to run now. A bare crawl runs the saved ones too.
    pub async fn save(
        &self,
        context: &Context,
        conn: &mut Conn,
        mut seeds: Vec<Seed>,
        is_bare: bool,
    ) -> anyhow::Result<Vec<Source>> {
        let mut saved = sources::list(conn).await?;
        saved.retain(|source| !source.is_paid);
        if let Some(slug) = self.into.as_ref().filter(|_| is_bare) {
            let halves = private::owners_view(conn, Some(slug)).await?;
            saved.retain(|source| halves.iter().any(|index| index.number == source.index_number));
            // The file is the global index's, unless there is nothing else to mean.
            if !saved.is_empty() {
                seeds.clear();
            }
        }
        if seeds.is_empty() && saved.is_empty() {
            bail!("there is nothing to crawl; give a URL, or list seeds in {DEFAULT_FILE} in this folder");
        }
        let mut to_run = Vec::new();
        for (scope, named) in by_host(seeds) {
            let index_number = self.index_number(conn, &named[0].url).await?;
            let at =
                saved.iter().position(|source| source.index_number == index_number && source.scope == scope);
            let earlier = at.map(|at| saved.remove(at));
            to_run.push(self.save_one(context, conn, index_number, earlier, &named).await?);
        }
        for source in saved.into_iter().filter(|_| is_bare) {
            to_run.push(self.save_one(context, conn, source.index_number, Some(source), &[]).await?);
        }
        work::announce(conn).await?;
        Ok(to_run)
    }

    async fn index_number(&self, conn: &mut Conn, seed: &Url) -> anyhow::Result<i32> {
        if self.login.is_some() || seed.scheme() == "file" {
            return Ok(private::index_for(conn, self.into.as_deref()).await?.number);
        }
        let Some(slug) = &self.into else { return Ok(indexes::global(conn).await?.number) };
        let slug = indexes::find(conn, slug).await?.map_or_else(|| slug.clone(), |index| index.slug);
        let found = operators::find_or_create(conn, &slug).await?;
        found.with_context(|| format!("the index {slug} is a buyer's; give --into another name"))
    }

    /// `named` are the host's seeds, or none for a saved source that runs as it is.
    async fn save_one(
        &self,
        context: &Context,
        conn: &mut Conn,
        index_number: i32,
        earlier: Option<Source>,
        named: &[Seed],
    ) -> anyhow::Result<Source> {
        let include = joined(&self.include, named.iter().flat_map(|seed| &seed.include));
        let exclude = joined(&self.exclude, named.iter().flat_map(|seed| &seed.exclude));
        let mut new = match &earlier {
            Some(earlier) => carried_over(earlier, named.first().map(|seed| &seed.url))?,
            None => sources::anew(conn, index_number, named[0].url.clone()).await?,
        };
        if self.reset_patterns {
            (new.include, new.exclude) = Default::default();
        }
        (new.include, new.exclude) = (joined(&new.include, &include), joined(&new.exclude, &exclude));
        new.refresh_every = self.every.map_or(new.refresh_every, |Every(every)| every);
        // A bare crawl runs the saved folders and logins too, which are never rendered.
        let render = self.render && new.url.scheme() != "file" && new.login_setting.is_none();
        if render && !new.render {
            // The pages that need it may have been given up on.
            frontier::queue_given_up(conn, index_number, new.url.authority(), Utc::now()).await?;
        }
        new.render = (new.render || render) && !self.no_render;
        new.login_setting = self.login.clone().or(new.login_setting);
        // The frontier remembers the seeds that are pages, unless they are behind a login.
        let is_kept = |url: &&Url| (is_sitemap_url(url) || self.login.is_some()) && **url != new.url;
        let further = named.iter().map(|seed| &seed.url).filter(is_kept);
        new.more_urls = joined(&new.more_urls, &further.map(Url::to_string).collect::<Vec<_>>());

        let mut source = sources::save(conn, &new).await?;
        if let [first, others @ ..] = named {
            source.url = first.url.to_string();
            source.more_urls = others.iter().map(|seed| seed.url.to_string()).collect();
        }
        if !include.is_empty() {
            source.include.clone_from(&include);
        }
        let was_inferred = earlier.is_some_and(|earlier| earlier.is_inferred);
        if let Some(remark) = remark(&source, was_inferred, &include, &exclude) {
            context.bars.note(&format!("{}: {remark}.", source.url));
        }
        Ok(source)
    }
}

/// A saved source, to be saved again. A seed corrects its scheme, and ends the caution of an upgraded one.
fn carried_over(earlier: &Source, seed: Option<&Url>) -> anyhow::Result<NewSource> {
    let url = Url::parse(&earlier.url)?;
    let url =
        seed.filter(|seed| earlier.is_inferred || seed.scheme() != url.scheme()).cloned().unwrap_or(url);
    Ok(NewSource {
        is_inferred: earlier.is_inferred && seed.is_none(),
        more_urls: earlier
            .more_urls
            .iter()
            .filter(|more| more.starts_with(&format!("{}:", url.scheme())))
            .cloned()
            .collect(),
        include: earlier.include.clone(),
        exclude: earlier.exclude.clone(),
        render: earlier.render,
        login_setting: earlier.login_setting.clone(),
        refresh_every: earlier.refresh_every,
        ..NewSource::new(earlier.index_number, url)
    })
}

/// What decides the crawl that the command line does not show.
fn remark(source: &Source, was_inferred: bool, include: &[String], exclude: &[String]) -> Option<String> {
    const UNKNOWN: &str = "it was first crawled before patterns were saved";
    if source.is_inferred {
        return Some(format!(
            "{UNKNOWN}, so only its stored pages are checked; crawl it by name to add pages"
        ));
    } else if was_inferred && include.is_empty() && exclude.is_empty() {
        return Some(format!(
            "{UNKNOWN}, and none is given now, so paths that were left out then are crawled too"
        ));
    }
    let unseen = |all: &[String], given: &[String]| {
        all.iter().filter(|pattern| !given.contains(pattern)).cloned().collect::<Vec<_>>()
    };
    let flags = as_flags(&unseen(&source.include, include), &unseen(&source.exclude, exclude))?;
    Some(format!("its saved patterns apply, {flags}; --reset-patterns drops them"))
}

/// Each scope with its seeds, in the order first met.
fn by_host(seeds: Vec<Seed>) -> Vec<(String, Vec<Seed>)> {
    let (mut groups, mut positions) = (Vec::<(String, Vec<Seed>)>::new(), HashMap::new());
    for seed in seeds {
        let scope = sources::scope_of(&seed.url);
        let at = *positions.entry(scope.clone()).or_insert(groups.len());
        if at == groups.len() {
            groups.push((scope, Vec::new()));
        }
        groups[at].1.push(seed);
    }
    groups
}

/// `first`, and then those of `more` that are new.
fn joined<'a>(first: &[String], more: impl IntoIterator<Item = &'a String>) -> Vec<String> {
    let mut all = first.to_vec();
    for text in more {
        if !all.contains(text) {
            all.push(text.clone());
        }
    }
    all
}

use serde_json::Value;
use wuzzy_ao_process::Outgoing;
use wuzzy_ao_process::protocol::{Failure, QueueInfo, Status, Task};
use wuzzy_ao_process::testing::{Network, with_action};

use super::*;

const SITE: &str = "Rix7e0HB-8OAaimcoYkxTZB-dStgTOHWUik1DvKD5vM";

/// A queue with the nests `n1` and `n2` and the crawlers `c1` and `c2`, all played by the test.
struct Rig(Network);

impl Rig {
    fn new() -> Self {
        let mut network = Network::default();
        network.spawn::<Queue>("queue", "operator", &[("Nest-Registry", "registry")]);
        for (nest, crawler) in [("n1", "c1"), ("n2", "c2")] {
            network.ok("registry", "queue", Outgoing::new("Notify-Nest-Registered").tag("Nest-Id", nest));
            network.ok("operator", "queue", Outgoing::new("Add-Crawler").tag("Crawler-Id", crawler));
        }
        Self(network)
    }

    fn request(&mut self, nest: &str, path: &str) -> Message {
        self.0.ask(nest, "queue", Outgoing::new("Request-Crawl").tag("TX-Id", SITE).tag("Path", path))
    }

    fn claim(&mut self, crawler: &str) -> Option<Task> {
        let reply = self.0.ok(crawler, "queue", Outgoing::new("Claim-Crawl-Request"));
        (reply.action() != "No-Crawl-Requests").then(|| reply.json().unwrap())
    }

    fn complete(&mut self, crawler: &str, task: &Task) -> Message {
        self.0.ask(crawler, "queue", task.message("Complete-Crawl-Request").json(&nests(task)))
    }

    fn fail(&mut self, task: &Task, failure: &Failure) -> Vec<Message> {
        self.0.send("c1", "queue", failure.attach(task.message("Fail-Crawl-Request")))
    }

    fn confirm(&mut self, nest: &str, task: &Task) {
        self.0.send(nest, "queue", task.message("Confirm-Delivery"));
    }

    fn discover(&mut self, task: &Task, pages: usize) -> Vec<Message> {
        let paths: Vec<_> =
            (0..pages).map(|page| json!({"path": format!("{page}.html"), "id": SITE})).collect();
        let discovery = json!({"tx_id": SITE, "paths": paths, "subscribers": task.subscribers});
        self.0.send("c1", "queue", Outgoing::new("Discover-Crawl-Paths").json(&discovery))
    }

    fn tasks(&mut self) -> Vec<Task> {
        serde_json::from_value(self.0.view::<Value>("queue", "View-State")["crawl_requests"].take()).unwrap()
    }

    fn status(&mut self) -> Status {
        self.tasks()[0].status
    }
}

fn nests(task: &Task) -> Vec<&str> {
    task.subscribers.iter().map(|subscriber| subscriber.nest_id.as_str()).collect()
}

#[test]
fn strangers_are_refused() {
    let mut rig = Rig::new();
    assert!(rig.request("stranger", "a").refusal().unwrap().starts_with("Only registered nests"));
    for action in
        ["Claim-Crawl-Request", "Complete-Crawl-Request", "Fail-Crawl-Request", "Discover-Crawl-Paths"]
    {
        assert!(rig.0.refused("n1", "queue", Outgoing::new(action)).starts_with("Only a listed crawler"));
    }
    let restricted = [
        "Add-Crawler",
        "Remove-Crawler",
        "Reclaim-Stale",
        "Configure",
        "Notify-Nest-Registered",
        "Notify-Nest-Unregistered",
    ];
    for action in restricted {
        assert_eq!(rig.0.refused("c1", "queue", Outgoing::new(action)), "Permission Denied");
    }
}

#[test]
fn two_requests_share_a_task_that_completes_when_both_confirm() {
    let mut rig = Rig::new();
    let reply = rig.request("n1", "/docs/");
    assert_eq!((reply.action(), reply.data.as_str()), ("Crawl-Requested", r#"["c1","c2"]"#));
    assert_eq!(
        (reply.tag("Canonical-Id"), reply.tag("Status")),
        (Some(&*format!("{SITE}/docs")), Some("queued"))
    );
    rig.request("n2", "docs");
    rig.request("n2", "docs");

    let task = rig.claim("c1").unwrap();
    assert_eq!((nests(&task), rig.claim("c2")), (vec!["n1", "n2"], None));
    rig.confirm("n1", &task);
    assert_eq!(rig.complete("c1", &task).action(), "Crawl-Request-Completed");
    rig.confirm("stranger", &task);
    assert_eq!(rig.status(), Status::Delivering);
    rig.confirm("n2", &task);
    assert_eq!(rig.status(), Status::Completed);
}

#[test]
fn a_second_claim_gets_the_same_task() {
    let mut rig = Rig::new();
    rig.request("n1", "b");
    rig.request("n1", "a");
    let first = rig.claim("c1").unwrap();
    assert_eq!((first.path.as_str(), rig.claim("c1")), ("b", Some(first.clone())));
    assert_eq!(rig.claim("c2").unwrap().path, "a");
}

#[test]
fn lost_leases_never_lose_the_task() {
    let mut rig = Rig::new();
    rig.request("n1", "a");
    let first = rig.claim("c1").unwrap();
    for attempt in 2..10 {
        rig.0.now += LEASE_MS;
        assert_eq!(rig.claim("c1").unwrap().attempt, attempt);
    }
    assert!(rig.complete("c1", &first).refusal().unwrap().contains("does not hold"));
    let current = rig.claim("c1").unwrap();
    assert!(rig.complete("c2", &current).refusal().is_some());
    assert_eq!(rig.complete("c1", &current).refusal(), None);
}

#[test]
fn reclaiming_frees_the_task_and_the_crawler() {
    let mut rig = Rig::new();
    rig.request("n1", "a");
    rig.claim("c1");
    rig.0.now += 1_000;
    let count = |reply: &Message| reply.tag("Reclaimed-Count").unwrap().to_owned();
    assert_eq!(count(&rig.0.ok("operator", "queue", Outgoing::new("Reclaim-Stale"))), "0");
    let sent = rig.0.send("operator", "queue", Outgoing::new("Reclaim-Stale").tag("Timeout", 500));
    assert_eq!(
        (count(&sent[0]), with_action(&sent, "Crawl-Request-Revoked")[0].target.as_str()),
        ("1".into(), "c1")
    );

    rig.claim("c2");
    rig.0.now += LEASE_MS;
    assert_eq!(count(&rig.0.ok("operator", "queue", Outgoing::new("Reclaim-Stale"))), "1");
}

#[test]
fn the_third_failure_gives_up_and_tells_the_nest() {
    let mut rig = Rig::new();
    rig.request("n1", "a");
    for action in ["Crawl-Request-Requeued", "Crawl-Request-Requeued", "Crawl-Request-Failed"] {
        let task = rig.claim("c1").unwrap();
        let sent = rig.fail(&task, &Failure::transient("404"));
        assert_eq!(with_action(&sent, action)[0].required("Retries"), Ok(task.retries + 1));
    }
    let told = with_action(&rig.0.log, "Crawl-Failed");
    assert_eq!((told.len(), told[0].target.as_str(), told[0].tag("Error")), (1, "n1", Some("404")));
    assert_eq!(rig.status(), Status::Failed);

    rig.request("n1", "a");
    let task = rig.claim("c1").unwrap();
    assert_eq!(task.retries, 0);
    rig.fail(&task, &Failure::permanent("an image"));
    assert_eq!(rig.status(), Status::Failed);
}

#[test]
fn a_nest_that_asks_late_still_gets_the_content() {
    let mut rig = Rig::new();
    rig.request("n1", "a");
    let task = rig.claim("c1").unwrap();
    assert_eq!(rig.request("n2", "a").tag("Status"), Some("in_progress"));
    let update: Task = with_action(&rig.0.log, "Crawl-Request-Claimed")[1].json().unwrap();
    assert_eq!((update.attempt, nests(&update)), (task.attempt, vec!["n1", "n2"]));

    // The update reached the crawler too late.
    rig.complete("c1", &task);
    rig.confirm("n1", &task);
    assert_eq!(nests(&rig.claim("c1").unwrap()), ["n2"]);
}

#[test]
fn a_completed_task_is_fresh_only_for_those_who_have_it_and_for_a_day() {
    let mut rig = Rig::new();
    for nest in ["n1", "n2"] {
        assert_eq!(rig.request(nest, "a").tag("Status"), Some("queued"));
        let task = rig.claim("c1").unwrap();
        assert_eq!(nests(&task), [nest]);
        rig.complete("c1", &task);
        rig.confirm(nest, &task);
        rig.0.now += FRESH_MS / 2;
        assert_eq!(rig.request(nest, "a").action(), "Crawl-Already-Completed");
    }
    assert_eq!(rig.tasks().len(), 1);
    rig.0.now += FRESH_MS / 2;
    assert_eq!(rig.tasks(), []);
    assert_eq!(rig.request("n2", "a").action(), "Crawl-Requested");
}

#[test]
fn a_silent_nest_is_sent_the_page_three_times() {
    let mut rig = Rig::new();
    rig.request("n1", "a");
    rig.request("n2", "a");
    for waiting in [vec!["n1", "n2"], vec!["n2"], vec!["n2"]] {
        let task = rig.claim("c1").unwrap();
        assert_eq!(nests(&task), waiting);
        rig.complete("c1", &task);
        rig.confirm("n1", &task);
        rig.0.now += LEASE_MS;
    }
    assert_eq!((rig.claim("c1"), rig.status()), (None, Status::Completed));
    assert_eq!(with_action(&rig.0.log, "Crawl-Failed")[0].target, "n2");
}

#[test]
fn nests_hear_of_a_removed_crawler_and_its_task_moves_on() {
    let mut rig = Rig::new();
    rig.request("n1", "a");
    rig.claim("c1");
    let sent = rig.0.send("operator", "queue", Outgoing::new("Remove-Crawler").tag("Crawler-Id", "c1"));
    let updates: Vec<_> =
        with_action(&sent, "Crawlers-Updated").iter().map(|to| (&*to.target, &*to.data)).collect();
    assert_eq!(updates, [("n1", r#"["c2"]"#), ("n2", r#"["c2"]"#)]);
    assert_eq!(rig.claim("c2").unwrap().path, "a");
}

#[test]
fn an_unregistered_nest_loses_its_requests_and_its_crawlers() {
    let mut rig = Rig::new();
    for (nest, path) in [("n1", "own"), ("n1", "shared"), ("n2", "shared")] {
        rig.request(nest, path);
    }
    let sent = rig.0.send("registry", "queue", Outgoing::new("Notify-Nest-Unregistered").json(&["n1"]));
    assert_eq!(with_action(&sent, "Crawlers-Updated")[0].data, "[]");
    let tasks = rig.tasks();
    assert_eq!((tasks.len(), nests(&tasks[0])), (1, vec!["n2"]));
    assert!(rig.request("n1", "own").refusal().is_some());
}

#[test]
fn a_manifest_becomes_one_task_for_each_page() {
    let mut rig = Rig::new();
    rig.request("n1", "");
    rig.request("n2", "");
    let manifest = rig.claim("c1").unwrap();
    let sent = rig.discover(&manifest, 3);
    assert_eq!(with_action(&sent, "Discover-Crawl-Paths-Response")[0].data, r#"{"queued":3}"#);
    assert_eq!(with_action(&sent, "Crawl-Requested").len(), 2);
    rig.complete("c1", &manifest);
    assert_eq!(rig.status(), Status::Completed);
    let page = rig.claim("c1").unwrap();
    assert_eq!((page.canonical_id.clone(), nests(&page)), (format!("{SITE}/0.html"), vec!["n1", "n2"]));
}

#[test]
fn one_nest_cannot_fill_the_queue() {
    let mut rig = Rig::new();
    rig.request("n1", "");
    let manifest = rig.claim("c1").unwrap();
    let sent = rig.discover(&manifest, 10_050);
    assert!(
        with_action(&sent, "Crawl-Failed")[0].tag("Error").unwrap().starts_with("Some pages were left out")
    );
    assert_eq!(rig.request("n1", "last").refusal(), None);
    assert!(rig.request("n1", "more").refusal().unwrap().contains("at most 10000 pages"));
    assert_eq!(rig.request("n2", "more").refusal(), None);
    assert_eq!(rig.0.view::<QueueInfo>("queue", "Queue-Info").queued, 10_001);
}

#[test]
fn an_upgrade_keeps_the_line_and_the_leases() {
    let mut rig = Rig::new();
    for path in ["c", "b", "a"] {
        rig.request("n1", path);
    }
    let held = rig.claim("c1").unwrap();
    rig.0.spawn::<Queue>("new", "operator", &[]);
    rig.0.upgrade("operator", "queue", "new");
    let mut claim =
        |crawler| rig.0.ok(crawler, "new", Outgoing::new("Claim-Crawl-Request")).json::<Task>().unwrap();
    assert_eq!(claim("c1"), held);
    assert_eq!((claim("c2").path.as_str(), claim("c2").attempt), ("b", 2));
}

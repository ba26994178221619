use wuzzy_ao_page::Page;
use wuzzy_ao_process::protocol::Discovery;
use wuzzy_ao_process::testing::{MESSENGER, Network, signed, with_action};
use wuzzy_arweave::Manifest;

use super::*;

const SITE: &str = "Rix7e0HB-8OAaimcoYkxTZB-dStgTOHWUik1DvKD5vM";
const HTML: &str = "<title>Bundles</title><p>Bundlers gather many signed data items, and post them to the \
                    network as one transaction.</p>";

/// A crawler whose queue, nests, oracle and node are played by the test.
struct Rig(Network);

impl Rig {
    fn new(source: &str) -> Self {
        let mut network = Network::default();
        let tags =
            [("Crawl-Request-Queue", "queue"), ("Content-Source", source), ("Gateway", "https://gate.test")];
        network.spawn::<Crawler>("crawler", "operator", &tags);
        network.ok(
            "operator",
            "crawler",
            Outgoing::new("Update-Roles").json(&json!({"Grant": {"oracle": ["Oracle"]}})),
        );
        Self(network)
    }

    fn task(&self, path: &str, attempt: u64, nests: &[&str]) -> Task {
        let subscribers: Vec<_> = nests.iter().map(|nest| json!({"nest_id": nest})).collect();
        let mut task: Task =
            serde_json::from_value(json!({"tx_id": SITE, "path": path, "subscribers": subscribers})).unwrap();
        (task.canonical_id, task.attempt) = (task.address().unwrap().canonical_id(), attempt);
        Task { lease_expires_at: Some(self.0.now + LEASE_MS), ..task }
    }

    fn claim(&mut self, path: &str, attempt: u64, nests: &[&str]) -> Task {
        let task = self.task(path, attempt, nests);
        self.0.send("queue", "crawler", Outgoing::new("Crawl-Request-Claimed").json(&task));
        task
    }

    /// Claims a task, and returns the relay request as a HyperBEAM node would have caught it.
    fn relay_request(&mut self, path: &str, attempt: u64) -> Outgoing {
        let task = self.task(path, attempt, &["n1"]);
        self.0.intercept = Some("resolve");
        let sent = self.0.send("queue", "crawler", Outgoing::new("Crawl-Request-Claimed").json(&task));
        let tags = with_action(&sent, "Relay-Result")[0].tags.clone();
        Outgoing { tags: tags.into_iter().filter(|tag| tag.name != "resolve").collect(), data: String::new() }
    }

    fn current(&mut self) -> Option<Task> {
        self.0.view::<CrawlerState>("crawler", "View-State").current_task
    }
}

fn targets<'a>(sent: &'a [Message], action: &str) -> Vec<&'a str> {
    with_action(sent, action).iter().map(|message| message.target.as_str()).collect()
}

#[test]
fn strangers_are_refused_in_both_modes() {
    for source in ["oracle", "relay"] {
        let mut rig = Rig::new(source);
        for action in [
            "Configure",
            "Poll",
            "Crawl-Request-Claimed",
            "Crawl-Request-Revoked",
            "Deliver-Content",
            "Content-Failed",
            "Relay-Result",
        ] {
            assert_eq!(rig.0.refused("stranger", "crawler", Outgoing::new(action)), "Permission Denied");
        }
    }
}

#[test]
fn a_poll_claims_only_when_idle_or_past_the_lease() {
    let mut rig = Rig::new("oracle");
    let sent = rig.0.send("oracle", "crawler", Outgoing::new("Poll"));
    assert_eq!(
        (targets(&sent, "Claim-Crawl-Request"), targets(&sent, "Poll-Sent")),
        (vec!["queue"], vec!["oracle"])
    );
    let task = rig.claim("a", 1, &["n1"]);
    let busy = rig.0.ok("operator", "crawler", Outgoing::new("Poll"));
    assert_eq!((busy.action(), busy.json()), ("Poll-Busy", Ok(json!({"canonical_id": task.canonical_id}))));
    rig.0.now += LEASE_MS;
    assert_eq!(rig.0.ok("operator", "crawler", Outgoing::new("Poll")).action(), "Poll-Sent");
}

#[test]
fn served_html_reaches_every_nest_as_canonical_markdown() {
    let mut rig = Rig::new("oracle");
    rig.claim("a b", 1, &["n1"]);
    let task = rig.claim("a b", 1, &["n1", "n2"]);
    let sent = rig.0.send("oracle", "crawler", Outgoing::new("Deliver-Content").data(HTML));
    assert_eq!(targets(&sent, "Index-Document"), ["n1", "n2"]);
    let url = format!("ar://{SITE}/a%20b");
    assert_eq!(sent[0].tag("Document-Url"), Some(url.as_str()));
    assert_eq!(Page::read(&sent[0], |_| unreachable!()), Page::crawled(HTML.as_bytes(), &url, "text/html"));
    assert_eq!(with_action(&sent, "Complete-Crawl-Request")[0].data, r#"["n1","n2"]"#);
    assert_eq!(
        with_action(&sent, "Content-Delivered")[0].tag("Canonical-Id"),
        Some(task.canonical_id.as_str())
    );

    rig.claim("a b", 1, &["n1", "n2"]);
    assert_eq!(rig.current(), None, "a claim that was answered is not taken up again");
}

#[test]
fn a_late_answer_never_lands_on_the_next_task() {
    let mut rig = Rig::new("oracle");
    let first = rig.claim("a", 1, &["n1"]);
    rig.0.now += LEASE_MS;
    let second = rig.claim("a", 2, &["n1"]);
    assert!(
        rig.0
            .refused("oracle", "crawler", first.message("Deliver-Content").data(HTML))
            .contains("does not hold")
    );
    assert!(
        rig.0
            .refused("oracle", "crawler", Outgoing::new("Deliver-Content").data(HTML))
            .contains("name the task")
    );
    rig.0.send("queue", "crawler", first.message("Crawl-Request-Revoked"));
    assert_eq!(rig.current(), Some(second.clone()));
    rig.0.send("queue", "crawler", second.message("Crawl-Request-Revoked"));
    assert_eq!(rig.current(), None);
}

#[test]
fn a_wrong_hash_keeps_the_task_and_an_image_ends_it() {
    let mut rig = Rig::new("oracle");
    let task = rig.claim("a", 1, &["n1"]);
    let delivery = task.message("Deliver-Content").data(HTML);
    assert!(
        rig.0
            .refused("oracle", "crawler", delivery.clone().tag("Document-Raw-Hash", "00"))
            .contains("does not match")
    );
    let sent = rig.0.send("oracle", "crawler", delivery.tag("Content-Type", "image/png"));
    assert!(Failure::read(with_action(&sent, "Fail-Crawl-Request")[0]).unwrap().permanent);
    assert_eq!((targets(&sent, "Content-Failure-Reported"), rig.current()), (vec!["oracle"], None));
}

#[test]
fn a_manifest_is_passed_on_without_its_assets() {
    let mut rig = Rig::new("oracle");
    let task = rig.claim("", 1, &["n1"]);
    let entry = json!({"id": SITE});
    let manifest =
        json!({"manifest": "arweave/paths", "paths": {"a.html": entry, "logo.PNG": entry, "v1.2/b": entry}});
    let sent = rig.0.send(
        "oracle",
        "crawler",
        task.message("Deliver-Content").tag("Content-Type", Manifest::CONTENT_TYPE).json(&manifest),
    );
    let discovery: Discovery = with_action(&sent, "Discover-Crawl-Paths")[0].json().unwrap();
    assert_eq!(
        discovery.paths.iter().map(|entry| entry.path.as_str()).collect::<Vec<_>>(),
        ["a.html", "v1.2/b"]
    );
    assert_eq!(
        (targets(&sent, "Index-Document"), targets(&sent, "Complete-Crawl-Request")),
        (vec![], vec!["queue"])
    );
}

#[test]
fn the_longest_path_and_labels_fit_in_tags_and_a_large_page_goes_out_in_turns() {
    let mut rig = Rig::new("oracle");
    let nests = ["n1", "n2", "n3", "n4", "n5", "n6"];
    let task = rig.claim(&"p".repeat(1_000), 1, &nests);
    let mut page = Page::crawled(HTML.as_bytes(), "ar://site", "text/html").unwrap();
    page.provenance.arweave_id = SITE.parse().ok();
    (page.title, page.description) = (Some("t".repeat(3_000)), Some("d".repeat(3_000)));
    let mut delivery = page.attach(task.message("Deliver-Content")).data("x".repeat(3 << 20));
    delivery.tags.retain(|tag| tag.name != "Document-Content-Hash");
    let sent = rig.0.send("oracle", "crawler", delivery);
    assert_eq!(with_action(&sent, "Complete-Crawl-Request")[0].json(), Ok(json!(nests[..5])));
}

#[test]
fn a_relayed_page_takes_the_same_path() {
    let mut rig = Rig::new("relay");
    let stale = rig.relay_request("a", 1);
    let request = rig.relay_request("a", 2);
    let mut answer = |request: Outgoing| {
        let result =
            request.tag("status", 200).tag("content-type", "text/html").tag("Document-Id-Verified", true);
        rig.0.deliver(signed(MESSENGER, "crawler", "crawler", result.tag("body", HTML)))
    };
    assert_eq!(answer(stale), []);
    assert_eq!(
        wuzzy_arweave::Tag::find(&request.tags, "relay-path"),
        Some(&*format!("https://gate.test/{SITE}/a"))
    );
    let sent = answer(request);
    let expected = Page::crawled(HTML.as_bytes(), &format!("ar://{SITE}/a"), "text/html");
    assert_eq!(Page::read(with_action(&sent, "Index-Document")[0], |_| unreachable!()), expected);
}

#[test]
fn a_relay_that_fails_or_is_missing_reports_it() {
    let mut rig = Rig::new("relay");
    rig.claim("a", 1, &["n1"]);
    let request = rig.relay_request("a", 2);
    rig.0.send(MESSENGER, "crawler", request.tag("status", 404).tag("content-type", "text/html").data(HTML));
    let failures: Vec<_> =
        with_action(&rig.0.log, "Fail-Crawl-Request").into_iter().flat_map(Failure::read).collect();
    assert!(failures[0].reason.contains("no relay@1.0 device"));
    assert_eq!(failures[1], Failure::transient("The gateway answered 404"));
}

#[test]
fn settings_are_checked_and_survive_an_upgrade() {
    let mut rig = Rig::new("oracle");
    rig.0.refused("operator", "crawler", Outgoing::new("Configure").tag("Content-Source", "pigeon"));
    rig.0.refused("operator", "crawler", Outgoing::new("Configure").tag("Gateway", "file:///etc"));
    let reply = rig.0.ok("operator", "crawler", Outgoing::new("Configure").tag("Content-Source", "relay"));
    let expected =
        json!({"crawl_request_queue": "queue", "content_source": "relay", "gateway": "https://gate.test/"});
    assert_eq!(reply.json(), Ok(expected));
    rig.0.spawn::<Crawler>("new", "operator", &[]);
    rig.0.upgrade("operator", "crawler", "new");
}

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::testing::{MESSENGER, Network, signed};
use crate::{Context, Handled, Message, Outgoing, Process, Refusal, Runtime, paging};

/// The smallest process that uses all of the runtime.
#[derive(Default)]
struct Notes(BTreeMap<String, String>);

impl Process for Notes {
    const NAME: &'static str = "notes";
    type Settings = ();
    type Record = (String, String);

    fn start(&mut self, spawn: &Message, _: &mut Context) -> Handled {
        spawn.optional::<u8>("Size").map(drop)
    }

    fn handle(&mut self, message: Message, cx: &mut Context) -> Handled {
        match message.action() {
            "Write" => {
                cx.require_role()?;
                self.0.insert(message.required("Key")?, message.data);
                cx.reply(cx.response().tag("At", cx.now()))
            }
            "List" => {
                let page = paging::Page::of(&self.0, &message, |note| !note.is_empty())?;
                cx.reply(page.describe(cx.response()).json(&page.items))
            }
            _ => Err(Refusal::UnknownAction),
        }
    }

    fn counters(&self) -> Vec<(&'static str, u64)> {
        vec![("notes", self.0.len() as u64)]
    }

    fn settings(&self) {}

    fn records_after<'a>(&'a self, cursor: &str) -> impl Iterator<Item = (&'a str, Self::Record)> {
        paging::after(&self.0, cursor).map(|(key, note)| (key, (key.to_owned(), note.clone())))
    }

    fn import(&mut self, _: Option<()>, records: Vec<Self::Record>, _: &mut Context) -> Handled {
        self.0.extend(records);
        Ok(())
    }
}

fn network() -> Network {
    let mut network = Network::default();
    network.spawn::<Notes>("notes", "owner", &[]);
    network
}

fn write(key: &str) -> Outgoing {
    Outgoing::new("Write").tag("Key", key)
}

fn update_roles(changes: Value) -> Outgoing {
    Outgoing::new("Update-Roles").json(&changes)
}

#[test]
fn roles_open_their_own_action_and_admin_opens_all() {
    let mut network = network();
    assert_eq!(network.refused("ann", "notes", write("a")), "Permission Denied");
    network.ok(
        "owner",
        "notes",
        update_roles(json!({"Grant": {"ann": ["Write"], "bob": ["admin"]}, "Revoke": []})),
    );
    network.ok("ann", "notes", write("a"));
    network.ok("bob", "notes", write("b"));
    assert_eq!(network.refused("ann", "notes", update_roles(json!({}))), "Permission Denied");

    let both = json!({"Grant": {"cy": ["Write"]}, "Revoke": {"cy": ["Write"], "ann": ["Write", "unheld"]}});
    network.ok("bob", "notes", update_roles(both));
    assert_eq!(network.refused("ann", "notes", write("a")), "Permission Denied");
    assert_eq!(network.view::<Value>("notes", "View-Roles"), json!({"roles": {"admin": {"bob": true}}}));
}

#[test]
fn json_may_begin_with_a_byte_order_mark() {
    let mut network = network();
    network.ok(
        "owner",
        "notes",
        Outgoing::new("Update-Roles").data("\u{feff}{\"Grant\": {\"ann\": [\"Write\"]}}\r\n"),
    );
    network.ok("ann", "notes", write("a"));
}

#[test]
fn a_bad_role_change_changes_nothing() {
    let mut network = network();
    let many: Vec<_> = (0..101).map(|role| role.to_string()).collect();
    for bad in [
        json!({"Grant": {"ann": many}}),
        json!({"Grant": {"ann": ["a", ""]}}),
        json!({"grant": {"ann": ["a"]}}),
        json!({"Grant": ["ann"]}),
    ] {
        network.refused("owner", "notes", update_roles(bad));
    }
    assert_eq!(network.view::<Value>("notes", "View-Roles"), json!({"roles": {}}));
}

#[test]
fn only_an_authority_may_speak_for_another() {
    let mut network = network();
    let sent = network.deliver(signed("forger", "owner", "notes", write("a")));
    assert_eq!((sent.len(), sent[0].target.as_str()), (1, "forger"));
    assert!(sent[0].refusal().unwrap().starts_with("Untrusted sender"));
    assert_eq!(
        network.deliver(signed(MESSENGER, "owner", "notes", write("a")))[0].action(),
        "Write-Response"
    );
    assert_eq!(network.refused(MESSENGER, "notes", write("a")), "Permission Denied");
}

#[test]
fn a_parent_process_owns_what_an_authority_spawned_for_it() {
    let mut network = Network::default();
    network.spawn::<Notes>("child", MESSENGER, &[("From-Process", "parent")]);
    network.spawn::<Notes>("fake", "forger", &[("From-Process", "parent")]);
    network.ok("parent", "child", write("a"));
    network.refused(MESSENGER, "child", write("a"));
    network.refused("parent", "fake", write("a"));
}

#[test]
fn refusals_are_answered_and_never_echo() {
    let mut network = network();
    let reply = network.ask("owner", "notes", Outgoing::new("Write"));
    assert_eq!((reply.action(), reply.data.as_str()), ("Write-Error", "The Key tag is required"));
    assert_eq!(network.ask("owner", "notes", Outgoing::new("Wirte")).action(), "Wirte-Error");

    network.spawn::<Notes>("other", "owner", &[]);
    assert_eq!(network.send("other", "notes", write("a")).len(), 1);
    assert_eq!(network.send("other", "notes", Outgoing::new("Anything")), []);
    assert_eq!(network.send("wallet", "notes", Outgoing::new("Write-Error")), []);
}

#[test]
fn a_bad_spawn_tag_is_reported_to_the_owner() {
    let sent = Network::default().spawn::<Notes>("notes", "owner", &[("Size", "large")]);
    assert_eq!((sent[0].action(), sent[0].target.as_str()), ("Spawn-Error", "owner"));
}

#[test]
fn counters_are_patched_only_when_they_change() {
    let mut network = network();
    let sent = network.send("owner", "notes", write("a"));
    assert_eq!((sent[1].tag("device"), sent[1].tag("notes")), (Some("patch@1.0"), Some("1")));
    assert_eq!(network.send("owner", "notes", write("a")).len(), 1);
}

#[test]
fn lists_page_by_cursor() {
    let mut network = network();
    for (key, note) in [("a", "1"), ("b", ""), ("c", "3"), ("d", "4")] {
        network.ok("owner", "notes", write(key).data(note));
    }
    let first = network.ok("x", "notes", Outgoing::new("List").tag("limit", 2));
    assert_eq!(
        (first.data.as_str(), first.tag("total"), first.tag("has_more")),
        (r#"["1","3"]"#, Some("3"), Some("true"))
    );
    let last = network.ok(
        "x",
        "notes",
        Outgoing::new("List").tag("Limit", 1).maybe("Cursor", first.tag("next_cursor")),
    );
    assert_eq!((last.data.as_str(), last.tag("has_more")), (r#"["4"]"#, Some("false")));
}

#[test]
fn state_moves_in_pages_to_a_process_of_the_same_kind() {
    let mut network = network();
    network.ok("owner", "notes", update_roles(json!({"Grant": {"ann": ["Import-State"]}})));
    for key in ["a", "b", "c"] {
        network.ok("owner", "notes", write(key).data("x".repeat(200_000)));
    }
    let pages = network.export("notes");
    assert_eq!(pages.len(), 2);
    network.spawn::<Notes>("new", "owner", &[]);
    network.upgrade("owner", "notes", "new");

    let import = |page: &str| Outgoing::new("Import-State").data(page);
    assert_eq!(network.refused("ann", "new", import(&pages[0])), "Permission Denied");
    assert!(
        network.refused("owner", "new", import(&pages[0].replace("notes", "nest"))).contains("not a nest")
    );
}

#[test]
fn the_loaders_json_is_read_loosely() {
    let env = json!({"Process": {"Id": "notes", "Owner": "owner", "Tags": [{"name": "authority", "value": "a, b"}]}});
    let mut runtime = Runtime::<Notes>::default();
    let mut step = |message: &str| -> Value {
        let result: Value =
            serde_json::from_slice(&runtime.step(message.as_bytes(), env.to_string().as_bytes())).unwrap();
        assert_eq!(result["ok"], true);
        result["response"].clone()
    };
    let tags = json!([{"name": "action", "value": "Write"}, {"name": "KEY", "value": 7}, {"name": "Empty"}]);
    let mut message = json!({"Owner": "b", "From": "owner", "Tags": tags, "Data": null, "Timestamp": "500"});
    let first = step(&message.to_string());
    assert_eq!(first["Messages"][0]["Tags"][4], json!({"name": "At", "value": "500"}));

    message["Timestamp"] = json!(400);
    let second = step(&message.to_string());
    assert_eq!(second["Messages"][0]["Tags"], first["Messages"][0]["Tags"], "time never goes back");
    assert_ne!(second["Messages"][0]["Anchor"], first["Messages"][0]["Anchor"]);

    message["Target"] = json!("another-process");
    assert_eq!(step(&message.to_string())["Output"]["data"], "The message was signed for another process");
    for broken in ["", "[", "null", "{}", r#"{"Tags": 1}"#, r#"{"Owner": "a", "Data": "\ud800"}"#] {
        assert_ne!(step(broken)["Output"]["data"], "", "{broken}");
    }
}

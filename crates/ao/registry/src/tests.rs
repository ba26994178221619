use serde_json::Value;
use wuzzy_ao_process::testing::{Network, with_action};

use super::*;

fn network() -> Network {
    let mut network = Network::default();
    network.spawn::<Registry>("registry", "operator", &[("Crawl-Request-Queue", "queue")]);
    network
}

fn with_hash(action: &str, code: &str) -> Outgoing {
    Outgoing::new(action).tag("Registration-Hash", CodeHash::of(code))
}

fn register(code: &str, owner: &str) -> Outgoing {
    // As Lua encodes a table with no roles.
    Outgoing::new("Register-Nest")
        .tag("Registration-Code", code)
        .json(&json!({"owner": owner, "acl": {"roles": []}}))
}

fn open_with_nests(nests: &[(&str, &str)]) -> Network {
    let mut network = network();
    let reply =
        network.ok("operator", "registry", Outgoing::new("Toggle-Registration-Code").tag("Enabled", false));
    assert_eq!(reply.data, "disabled");
    for (nest, owner) in nests {
        network.ok(nest, "registry", register("", owner));
    }
    network
}

fn ids(reply: &Message) -> Vec<String> {
    reply.json::<Vec<Listing>>().unwrap().iter().map(|nest| nest.id.to_string()).collect()
}

#[test]
fn the_hash_is_sha_512() {
    assert!(CodeHash::of("abc").to_string().starts_with("ddaf35a193617abacc417349ae20413112e6fa4e89a97ea2"));
    assert_eq!(CodeHash::of("abc").to_string().to_uppercase().parse(), Ok(CodeHash::of("abc")));
}

#[test]
fn a_code_admits_one_nest() {
    let mut network = network();
    assert_eq!(
        network.refused("ann", "registry", with_hash("Add-Registration-Code", "a")),
        "Permission Denied"
    );
    network.ok("operator", "registry", with_hash("Add-Registration-Code", "a"));
    assert!(
        network
            .refused("nest", "registry", register("", "ann"))
            .contains("Registration-Code tag is required")
    );
    assert!(
        network.refused("nest", "registry", register("b", "ann")).starts_with("Invalid registration code")
    );
    assert!(network.refused("nest", "registry", register("a", "ann").data("{}")).starts_with("Invalid JSON"));

    let sent = network.send("nest", "registry", register("a", "ann"));
    assert_eq!(with_action(&sent, "Register-Nest-Response").len(), 1);
    assert_eq!(with_action(&sent, "Notify-Nest-Registered")[0].tag("Nest-Id"), Some("nest"));
    assert!(network.refused("late", "registry", register("a", "ann")).contains("already spent"));
    assert_eq!(network.view::<Value>("registry", "List-Registration-Codes"), json!([]));
}

#[test]
fn registering_again_spends_nothing() {
    let mut network = network();
    for code in ["a", "b"] {
        network.ok("operator", "registry", with_hash("Add-Registration-Code", code));
        network.ok("nest", "registry", register(code, "ann"));
    }
    network.ok("operator", "registry", with_hash("Remove-Registration-Code", "b"));
    network.refused("operator", "registry", with_hash("Remove-Registration-Code", "a"));
}

#[test]
fn a_bound_code_is_useless_to_whoever_reads_it() {
    let mut network = network();
    network.ok(
        "operator",
        "registry",
        with_hash("Add-Registration-Code", "a").tag("Registration-Owner", "ann"),
    );
    let approve = |nest| with_hash("Approve-Nest", "a").tag("Nest-Id", nest);
    assert!(network.refused("thief", "registry", approve("stolen")).contains("another wallet"));
    network.ok("ann", "registry", approve("nest"));
    assert!(network.refused("stolen", "registry", register("a", "ann")).contains("Approve-Nest"));

    network.ok("nest", "registry", register("a", "ann"));
    assert_eq!(network.view::<Value>("registry", "List-Nests")[0]["owner_verified"], true);
    network.ok(
        "nest",
        "registry",
        Outgoing::new("Update-Registration").json(&json!({"owner": "bob", "acl": {}})),
    );
    assert_eq!(network.view::<Value>("registry", "List-Nests")[0]["owner_verified"], false);
}

#[test]
fn nests_are_listed_by_owner_and_by_role() {
    let mut network = open_with_nests(&[("n3", "ann"), ("n1", "ann"), ("n2", "bob")]);
    let update = json!({"owner": "bob", "acl": {"roles": {"admin": {"ann": true}}}});
    network.ok("n2", "registry", Outgoing::new("Update-Registration").json(&update));
    network.refused("stranger", "registry", Outgoing::new("Update-Registration").json(&update));

    assert_eq!(
        ids(&network.ok("x", "registry", Outgoing::new("List-Nests").tag("Owner", "ann"))),
        ["n1", "n3"]
    );
    assert_eq!(ids(&network.ok("bob", "registry", Outgoing::new("List-Nests-By-Address"))), ["n2"]);
    let page = network.ok(
        "x",
        "registry",
        Outgoing::new("List-Nests-By-Address").tag("Address", "ann").tag("Limit", 2),
    );
    assert_eq!(
        (ids(&page), page.tag("next_cursor"), page.tag("total")),
        (vec!["n1".into(), "n2".into()], Some("n2"), Some("3"))
    );
}

#[test]
fn the_queue_hears_of_every_change() {
    let mut network = open_with_nests(&[("n1", "ann"), ("n2", "ann"), ("n3", "ann")]);
    let sent = network.send("n1", "registry", Outgoing::new("Unregister"));
    assert_eq!(with_action(&sent, "Notify-Nest-Unregistered")[0].data, r#"["n1"]"#);
    network.refused("n1", "registry", Outgoing::new("Unregister"));

    let batch = Outgoing::new("Batch-Unregister").json(&["n1", "n2"]);
    network.refused("ann", "registry", batch.clone());
    let sent = network.send("operator", "registry", batch);
    assert_eq!(with_action(&sent, "Notify-Nest-Unregistered")[0].data, r#"["n2"]"#);

    let sent = network.send(
        "operator",
        "registry",
        Outgoing::new("Set-Crawl-Request-Queue").tag("Crawl-Request-Queue", "q2"),
    );
    let announced = with_action(&sent, "Notify-Nest-Registered");
    assert_eq!(
        (announced.len(), announced[0].target.as_str(), announced[0].tag("Nest-Id")),
        (1, "q2", Some("n3"))
    );
}

#[test]
fn an_upgrade_keeps_nests_and_codes() {
    let mut network = open_with_nests(&[("n1", "ann"), ("n2", "bob")]);
    network.ok(
        "operator",
        "registry",
        with_hash("Add-Registration-Code", "a").tag("Registration-Owner", "cy"),
    );
    network.spawn::<Registry>("new", "operator", &[]);
    network.upgrade("operator", "registry", "new");
    assert_eq!(
        network.view::<Value>("new", "View-State"),
        network.view::<Value>("registry", "Registry-Info")
    );
}

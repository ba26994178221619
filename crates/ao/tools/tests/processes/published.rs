//! Every action of the published Lua processes, spelt as their clients spell it: who may send it, and its reply.

use serde_json::json;
use wuzzy_ao_nest::Nest;
use wuzzy_ao_process::Outgoing;
use wuzzy_ao_process::testing::Network;
use wuzzy_ao_registry::CodeHash;

use crate::{TEXT, network};

const SITE: &str = "Rix7e0HB-8OAaimcoYkxTZB-dStgTOHWUik1DvKD5vM";

/// A message from `Action Name=value … | data`. `$SITE`, `$TEXT` and `$HASH` stand for longer values.
fn parse(line: &str) -> Outgoing {
    let line = line
        .replace("$SITE", SITE)
        .replace("$TEXT", TEXT)
        .replace("$HASH", &CodeHash::of("code").to_string());
    let (head, data) = line.split_once(" | ").unwrap_or((&line, "OK"));
    let mut words = head.split(' ');
    let message = Outgoing::new(words.next().unwrap()).data(data);
    words
        .map(|tag| tag.split_once('=').unwrap())
        .fold(message, |message, (name, value)| message.tag(name, value))
}

/// Plays `caller > process: message -> reply` lines. The caller is `anyone`, `role` for the role named like the
/// action, `admin`, `Oracle`, or a peer's id. All but the first must keep a stranger out. Data `*` is not compared.
fn play(network: &mut Network, script: &str) {
    for (number, line) in script.trim().lines().enumerate() {
        let (caller, rest) = line.trim().split_once(" > ").unwrap();
        let (process, rest) = rest.split_once(": ").unwrap();
        let (message, reply) = rest.split_once(" -> ").unwrap();
        let (action, wallet) = (message.split(' ').next().unwrap(), format!("wallet-{number}"));
        let grant = |network: &mut Network, role: &str| {
            network.ok(
                "owner",
                process,
                Outgoing::new("Update-Roles").json(&json!({"Grant": {&wallet: [role]}})),
            );
        };
        if caller != "anyone" {
            if caller != "role" {
                grant(network, action);
            }
            assert!(network.ask(&wallet, process, parse(message)).refusal().is_some(), "{line}");
        }
        let role = match caller {
            "role" => Some(action),
            "admin" | "Oracle" => Some(caller),
            _ => None,
        };
        role.inspect(|role| grant(network, role));
        let got = network.ask(if role.is_some() { &wallet } else { caller }, process, parse(message));
        let Outgoing { tags, data } = parse(reply);
        assert!(tags.iter().all(|tag| got.tags.contains(tag)), "{line}\n{got:?}");
        assert!(data == "*" || data == got.data, "{line}\n{got:?}");
    }
}

#[test]
fn every_process_has_roles() {
    let mut network = network();
    network.spawn::<Nest>("alone", "owner", &[]);
    for process in ["alone", "registry", "queue", "c1"] {
        let script = r#"
            role > $: Update-Roles | {"Grant":{"a":["admin"]},"Revoke":{"wallet-0":["Update-Roles"]}} -> Update-Roles-Response
            anyone > $: View-Roles -> View-Roles-Response | {"roles":{"admin":{"a":true}}}"#;
        play(&mut network, &script.replace('$', process));
    }
}

#[test]
fn the_nest() {
    let script = r#"
        role > n1: Index-Document Document-Url=ar://$SITE/a/ Document-Last-Crawled-At=1 Document-Content-Type=text/plain | $TEXT -> Index-Document-Result Document-Id=ar://$SITE/a
        anyone > n1: Search | bundlers -> Search-Result total=1 | *
        anyone > n1: List-Documents -> List-Documents-Response total=1 has_more=false | *
        role > n1: Remove-Document Document-Id=ar://$SITE/a -> Remove-Document-Result Document-Id=ar://$SITE/a
        anyone > n1: Search | bundlers -> Search-Result | []
        role > n1: Request-Crawl TX-Id=$SITE Path=a -> Crawl-Forwarded TX-Id-Count=1
        role > n1: Request-Crawl | $SITE -> Crawl-Forwarded TX-Id-Count=1"#;
    play(&mut network(), script);
}

#[test]
fn the_registry() {
    let script = r#"
        role > registry: Toggle-Registration-Code Enabled=true -> Toggle-Registration-Code-Response | enabled
        role > registry: Add-Registration-Code Registration-Hash=$HASH -> Add-Registration-Code-Response
        anyone > registry: List-Registration-Codes -> List-Registration-Codes-Response total=1 | ["$HASH"]
        role > registry: Remove-Registration-Code Registration-Hash=$HASH -> Remove-Registration-Code-Response
        role > registry: Add-Registration-Code Registration-Hash=$HASH -> Add-Registration-Code-Response
        anyone > registry: Register-Nest Registration-Code=code | {"owner":"ann","acl":{"roles":[]}} -> Register-Nest-Response
        n1 > registry: Update-Registration | {"owner":"ann","acl":{"roles":[]}} -> Update-Registration-Response
        anyone > registry: List-Nests Owner=ann Limit=1 -> List-Nests-Response next_cursor=anyone has_more=true total=2 | *
        anyone > registry: List-Nests-By-Address Address=ann Cursor=anyone -> List-Nests-By-Address-Response has_more=false total=2 | *
        n1 > registry: Unregister -> Unregister-Response
        role > registry: Batch-Unregister | ["n2"] -> Batch-Unregister-Response
        admin > registry: Set-Crawl-Request-Queue Crawl-Request-Queue=other -> Set-Crawl-Request-Queue-Response
        anyone > registry: View-State -> View-State-Response total=1 | *"#;
    play(&mut network(), script);
}

#[test]
fn the_queue() {
    let script = r#"
        role > queue: Add-Crawler Crawler-Id=c3 -> Crawler-Added Crawler-Id=c3
        role > queue: Remove-Crawler Crawler-Id=c2 -> Crawler-Removed Crawler-Id=c2
        anyone > queue: List-Crawlers -> List-Crawlers-Response | ["c1","c3"]
        registry > queue: Notify-Nest-Registered Nest-Id=n3 -> Notify-Nest-Registered-Ack Nest-Id=n3
        c3 > queue: Claim-Crawl-Request -> No-Crawl-Requests
        n3 > queue: Request-Crawl Tx-Id=$SITE -> Crawl-Requested Canonical-Id=$SITE Status=queued | ["c1","c3"]
        c3 > queue: Claim-Crawl-Request -> Crawl-Request-Claimed | *
        c3 > queue: Fail-Crawl-Request Canonical-Id=$SITE Error=404 -> Crawl-Request-Requeued Canonical-Id=$SITE Retries=1
        c3 > queue: Claim-Crawl-Request -> Crawl-Request-Claimed | *
        role > queue: Reclaim-Stale Timeout=0 -> Stale-Reclaimed Reclaimed-Count=1
        c3 > queue: Claim-Crawl-Request -> Crawl-Request-Claimed | *
        c3 > queue: Discover-Crawl-Paths | {"tx_id":"$SITE","paths":[{"path":"a","id":"$SITE"}],"subscribers":[{"nest_id":"n3"}]} -> Discover-Crawl-Paths-Response TX-Id=$SITE | {"queued":1}
        c3 > queue: Complete-Crawl-Request Canonical-Id=$SITE -> Crawl-Request-Completed Canonical-Id=$SITE
        n3 > queue: Request-Crawl TX-Id=$SITE -> Crawl-Already-Completed Canonical-Id=$SITE | ["c1","c3"]
        anyone > queue: View-State -> View-State-Response total=2 | *
        registry > queue: Notify-Nest-Unregistered | ["n3"] -> Notify-Nest-Unregistered-Ack"#;
    play(&mut network(), script);
}

#[test]
fn the_crawler() {
    let script = r#"
        role > n1: Request-Crawl TX-Id=$SITE Path=a -> Crawl-Forwarded
        admin > c1: Configure Content-Source=oracle -> Configure-Response | *
        role > c1: Poll -> Poll-Sent
        role > c1: Poll -> Poll-Busy | {"canonical_id":"$SITE/a"}
        Oracle > c1: Content-Failed Error=404 -> Content-Failure-Reported Canonical-Id=$SITE/a
        role > c1: Poll -> Poll-Sent
        anyone > c1: View-State -> View-State-Response | *
        Oracle > c1: Deliver-Content Document-Title=Otters Document-Description=Rivers | $TEXT -> Content-Delivered Canonical-Id=$SITE/a
        anyone > n1: Search | otters -> Search-Result total=1 | *
        anyone > n1: Search | rivers -> Search-Result total=1 | *"#;
    play(&mut network(), script);
}

//! `wuzzy-api` as a process. Its routes are in `contracts/`.

use wuzzy_testkit::{Wuzzy, run};

#[test]
fn a_port_in_use_names_the_cause_and_the_cure() {
    let mut wuzzy = Wuzzy::new();
    let first = wuzzy.api();
    wuzzy.set("PORT", first.origin.rsplit(':').next().unwrap());
    let second = run(&mut wuzzy.command("wuzzy-api"));
    assert_eq!((second.code, second.stderr.lines().count()), (Some(1), 1), "{second:?}");
    assert!(second.stderr.contains("already in use") && second.stderr.contains("set PORT"), "{second:?}");
}

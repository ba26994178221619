//! Ordering fetches on a store of 100,000 pages, with the meter off. Nothing is fetched.

use serde_json::{Value, json};
use wuzzy_testkit::Wuzzy;

use crate::measure::{milliseconds, percentile};

const ROUNDS: usize = 7;
const OWNER: &str = "0x1111111111111111111111111111111111111111";

const FILL: &str = "
    INSERT INTO documents (url, host, checked_at)
    SELECT 'https://docs.example/stored/' || n, 'docs.example', now() FROM generate_series(0, 99999) n;
    INSERT INTO snapshots (document_id, number, markdown, format, content_hash, raw_hash, protocol,
                           protocol_version, fetched_at)
    SELECT id, 1, '', 'html', sha256(url::bytea), sha256(url::bytea), 'bench', 1, now() FROM documents;
    UPDATE documents d SET snapshot_id = s.id FROM snapshots s WHERE s.document_id = d.id;
    INSERT INTO memberships SELECT i.number, d.id, false FROM indexes i, documents d";

pub fn run() {
    let mut wuzzy = Wuzzy::new();
    let api = wuzzy.set("RUST_LOG", "error").api();
    wuzzy.db().execute(FILL);
    wuzzy.db().execute("VACUUM ANALYZE");

    println!("\n| Request | 10 URLs | 1,000 URLs |\n| --- | --- | --- |");
    let steps = ["Commission new URLs", "Refresh"];
    let times = [10, 1000].map(|size| {
        let mut samples = steps.map(|_| Vec::new());
        for round in 0..ROUNDS {
            let urls = |folder| -> Value {
                (round * size..(round + 1) * size)
                    .map(|n| format!("https://docs.example/{folder}/{n}"))
                    .collect()
            };
            let commission = |folder| api.post("/indexes", &json!({"owner": OWNER, "urls": urls(folder)}));
            samples[0].push(milliseconds(|| commission("new").expect(201)));
            let created = commission("stored").expect(201).json();
            assert_eq!(created["joined"], size);
            let path = created["statusUrl"].as_str().expect("a path");
            let refresh = json!({"urls": urls("stored"), "refresh": true});
            samples[1].push(milliseconds(|| api.post(&format!("{path}/urls"), &refresh).expect(200)));
            api.send("DELETE", path, &[], None).expect(200);
        }
        samples.map(|samples| percentile(&samples, 50))
    });
    for (place, step) in steps.iter().enumerate() {
        println!("| {step} | {:.1} ms | {:.1} ms |", times[0][place], times[1][place]);
    }
}

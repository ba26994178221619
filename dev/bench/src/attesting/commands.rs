//! What an operator and a buyer wait for, from the start of a command or request to its end.

use serde_json::json;
use wuzzy_testkit::Chain;

use super::{store, url};
use crate::measure::{milliseconds, percentile, rounded, table};

const REQUESTS: usize = 51;

pub fn time(chain: &Chain, sizes: [usize; 2]) {
    let [small, large] = sizes.map(|pages| time_one_store(chain, pages));
    let row = |((job, small), (_, large)): ((&str, f64), (&str, f64))| {
        vec![job.into(), rounded(small), rounded(large)]
    };
    let header = sizes.map(|pages| format!("{pages} pages"));
    table(
        "Wall ms",
        &["Job", &header[0], &header[1]],
        &Vec::from_iter(small.into_iter().zip(large).map(row)),
    );
}

fn time_one_store(chain: &Chain, pages: usize) -> [(&'static str, f64); 5] {
    let wuzzy = store(chain, pages);
    let api = wuzzy.api();
    let command = |arguments: &[&str]| milliseconds(|| wuzzy.cli(arguments).succeeds());
    let contents = |count: usize| {
        let request = |run| {
            let urls = Vec::from_iter((0..count).map(|nth| url((run * count + nth) * 7919 % pages + 1)));
            milliseconds(|| api.post("/contents", &json!({"urls": urls})).expect(200))
        };
        percentile(&Vec::from_iter((0..REQUESTS).map(request)), 50)
    };
    [
        ("`attest --dry-run`", command(&["attest", "--dry-run"])),
        ("`attest --merkle`", command(&["attest", "--merkle"])),
        ("`attest`, nothing pending", command(&["attest"])),
        ("`POST /contents`, 1 URL, median", contents(1)),
        ("`POST /contents`, 50 URLs, median", contents(50)),
    ]
}

//! The payment gate beside the official Express middleware. The facilitator is a stand-in that agrees
//! at once, since a real one would hide both behind its own seconds.

use anyhow::ensure;
use serde_json::{Value, json};
use wuzzy_testkit::{Buyer, Call, Reply, Running, Seen, Server, Site, Wuzzy, tools};
use wuzzy_x402::{Header, Key, Version};

use crate::measure::{cost, percentile};

const ROUNDS: usize = 7;
const REQUESTS: usize = 320;
const BODY: &str = r#"{"query":"gas"}"#;

pub fn run() -> anyhow::Result<()> {
    let (facilitator, payee) = (Site::start(), Key::random().wallet().to_string());
    facilitator.otherwise(agree);
    let mut wuzzy = Wuzzy::as_installed();
    wuzzy.set("SEARCH_MODE", "lexical").set("RUST_LOG", "error").set("X402_NETWORK", "base-sepolia");
    wuzzy.set("X402_PAY_TO", &payee).set("X402_FACILITATOR_URL", facilitator.url(""));
    // Nothing is ever in doubt here, so no node is needed.
    wuzzy.set("X402_RPC_URL", facilitator.url("/no-node"));
    let metered = wuzzy.api();
    let unmetered = wuzzy.set("X402_ENABLED", "false").api();
    let official = Running::start(tools::node("buyer").args(["seller.mjs", &facilitator.url(""), &payee]));
    let official = Server::announced_by(official);

    let contenders = [
        ("Quote", "Wuzzy", &metered, false, 402),
        ("Quote", "Official middleware", &official, false, 402),
        ("Paid", "Wuzzy", &metered, true, 200),
        ("Paid", "Official middleware", &official, true, 200),
        ("Free", "Wuzzy, meter off", &unmetered, false, 200),
    ];
    println!(
        "| Request | Server | Clients | Requests/s | Server CPU per request |\n| --- | --- | --- | --- | --- |"
    );
    for clients in [1, 16] {
        let mut samples = contenders.map(|_| (Vec::new(), Vec::new()));
        for round in 0..=ROUNDS {
            for ((_, _, server, pays, status), (rates, cpu)) in contenders.iter().zip(&mut samples) {
                let payments = if *pays { sign(server)? } else { vec![None; REQUESTS] };
                let took = cost(server.process.id(), || send_all(server, &payments, clients, *status))?;
                // The first round warms up.
                if round > 0 {
                    rates.push(REQUESTS as f64 / took.wall.as_secs_f64());
                    cpu.push(took.cpu.as_secs_f64() * 1e3 / REQUESTS as f64);
                }
            }
        }
        for ((request, name, ..), (rates, cpu)) in contenders.iter().zip(samples) {
            let (rate, cpu) = (percentile(&rates, 50), percentile(&cpu, 50));
            println!("| {request} | {name} | {clients} | {rate:.0} | {cpu:.2} ms |");
        }
    }
    Ok(())
}

fn sign(server: &Server) -> anyhow::Result<Vec<Option<Header>>> {
    let quote = Call::new("POST", "/search", BODY).send(&server.origin)?.quote(Version::V2);
    let buyer = Buyer { key: Key::random() };
    Ok((0..REQUESTS).map(|_| Some(buyer.sign(&quote))).collect())
}

fn send_all(server: &Server, payments: &[Option<Header>], clients: usize, status: u16) -> anyhow::Result<()> {
    let url = server.url("/search");
    let client = |share: &[Option<Header>]| {
        let agent: ureq::Agent =
            ureq::Agent::config_builder().proxy(None).http_status_as_error(false).build().into();
        for payment in share {
            let request = agent.post(&url).content_type("application/json");
            let request =
                payment.iter().fold(request, |request, header| request.header(header.name, &header.value));
            let mut response = request.send(BODY)?;
            let text = response.body_mut().read_to_string()?;
            ensure!(response.status() == status, "{}: {text}", response.status());
        }
        Ok(())
    };
    std::thread::scope(|scope| {
        let threads: Vec<_> =
            payments.chunks(REQUESTS / clients).map(|share| scope.spawn(|| client(share))).collect();
        threads.into_iter().try_for_each(|thread| thread.join().expect("a client does not panic"))
    })
}

fn agree(seen: &Seen) -> Reply {
    let asked: Value = serde_json::from_slice(&seen.body).unwrap_or_default();
    let (network, payer) = ("eip155:84532", &asked["paymentPayload"]["payload"]["authorization"]["from"]);
    let reply = match seen.path.as_str() {
        "/verify" => json!({"isValid": true, "payer": payer}),
        "/settle" => {
            json!({"success": true, "transaction": format!("{:#066x}", 1), "network": network, "payer": payer})
        }
        _ => {
            json!({"kinds": [{"x402Version": 2, "scheme": "exact", "network": network}], "extensions": [], "signers": {}})
        }
    };
    Reply::ok("application/json", reply.to_string())
}

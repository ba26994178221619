//! Looking at what an attester has put on a [`Chain`], and at the receipts that Wuzzy gives for it.

use serde_json::{Value, json};
use wuzzy_eas::{
    AttesterKey, Call, Checker, EAS_ADDRESS, Eas, H256, Receipt, Rpc, Schema, checksummed, parse_address,
};

use crate::{Account, Chain, Server, Wuzzy};

/// The most URLs that `POST /contents` takes.
const URLS_PER_REQUEST: usize = 50;

impl Chain {
    /// The EAS contract.
    pub fn eas(&self) -> Eas {
        Eas::new(Rpc::new(self.rpc_url.parse().expect("a URL")), EAS_ADDRESS)
    }

    /// Mines each transaction at once and no block otherwise, so that a test decides when time passes.
    pub fn mine_on_demand(&self) {
        self.rpc("evm_setIntervalMining", json!([0]));
        self.rpc("evm_setAutomine", json!([true]));
    }

    /// A new wallet that holds 100 ether and has sent nothing.
    pub fn new_wallet(&self) -> Account {
        let key = format!("{:#x}", H256::random());
        let address = checksummed(AttesterKey::from_hex(&key).expect("a key").address());
        self.rpc("anvil_setBalance", json!([address, format!("{:#x}", 100 * 10u128.pow(18))]));
        Account { address, key }
    }

    /// Sends a call from `wallet` behind Wuzzy's back, and returns its receipt.
    pub fn send_as(&self, wallet: &Account, call: &Call) -> Value {
        self.rpc("anvil_impersonateAccount", json!([wallet.address]));
        let data = format!("0x{}", hex::encode(&call.data));
        let hash =
            self.rpc("eth_sendTransaction", json!([{"from": wallet.address, "to": call.to, "data": data}]));
        crate::wait_for("a transaction to be mined", || {
            Some(self.rpc("eth_getTransactionReceipt", json!([hash]))).filter(|receipt| !receipt.is_null())
        })
    }

    /// The UIDs of all that `wallet` has attested under `schema`, by the contract's logs.
    pub fn attested_by(&self, wallet: &Account, schema: Schema) -> Vec<String> {
        const ATTESTED: &str = "0x8bf46bf4cfd674fa735a3d63ec1c9ad4153f033c290341f3a588b75685141b35";
        let topics = json!([ATTESTED, null, format!("0x{:0>64}", &wallet.address[2..]), schema.uid()]);
        let logs =
            self.rpc("eth_getLogs", json!([{"address": self.eas, "fromBlock": "0x0", "topics": topics}]));
        logs.as_array()
            .expect("logs")
            .iter()
            .map(|log| log["data"].as_str().expect("a UID").to_owned())
            .collect()
    }

    /// For each result, whether Wuzzy's checker accepts it when it trusts `wallet`.
    pub fn accepts(&self, wallet: &Account, results: &[Value]) -> Vec<bool> {
        let receipts = Receipt::all_in(&json!(results).to_string()).expect("receipts");
        let checker = Checker::new(self.eas().rpc, parse_address(&wallet.address).expect("an address"));
        checker
            .check_all(&receipts)
            .into_iter()
            .map(|verdict| verdict.is_ok_and(|verdict| verdict.holds()))
            .collect()
    }
}

impl Wuzzy {
    /// Attests from `wallet`, and trusts it.
    pub fn use_attester(&mut self, wallet: &Account) -> &mut Self {
        self.set("ATTESTER_PRIVATE_KEY", &wallet.key).set("EAS_ATTESTER", &wallet.address)
    }
}

impl Server {
    /// The results of an unmetered `POST /contents` for every snapshot of these URLs.
    pub fn contents(&self, index: &str, urls: &[String]) -> Vec<Value> {
        let results_of = |urls: &[String]| {
            let body = self.post("/contents", &json!({"index": index, "urls": urls})).expect(200).json();
            body["results"].as_array().expect("results").clone()
        };
        urls.chunks(URLS_PER_REQUEST).flat_map(results_of).collect()
    }
}

/// Copies of an attested result, each with one field changed to another well-formed value, and that field's name.
pub fn forgeries_of(result: &Value) -> Vec<(&'static str, Value)> {
    let said = &result["provenance"];
    let with_last_digit_changed = |value: &Value| {
        let (start, last) =
            value.as_str().and_then(|text| text.split_at_checked(text.len() - 1)).expect("text");
        json!(format!("{start}{}", if last == "0" { 1 } else { 0 }))
    };
    let fetched_at = said["fetchedAt"].as_str().expect("a time");
    let mut proof = said["merkleProof"].as_array().cloned().unwrap_or_default();
    proof.push(said["attestationUid"].clone());
    let changes = [
        ("protocol", json!("wuzzy/crawl")),
        ("protocolVersion", json!(2)),
        ("contentHash", with_last_digit_changed(&said["contentHash"])),
        ("rawHash", with_last_digit_changed(&said["rawHash"])),
        ("fetchedAt", json!(format!("2001{}", &fetched_at[4..]))),
        ("fetchedAt", json!(fetched_at.replace(".000Z", ".001Z"))),
        ("attestationUid", with_last_digit_changed(&said["attestationUid"])),
        ("attestationUrl", with_last_digit_changed(&said["attestationUrl"])),
        ("chainId", json!(8453)),
        ("attester", json!(format!("0x{}", "11".repeat(20)))),
        ("merkleProof", json!(proof)),
    ];
    let forge = |(field, value): (&'static str, Value)| {
        let mut forged = json!({"url": result["url"], "provenance": said});
        forged["provenance"][field] = value;
        (field, forged)
    };
    let elsewhere = json!({"url": with_last_digit_changed(&result["url"]), "provenance": said});
    changes.into_iter().map(forge).chain([("url", elsewhere)]).collect()
}

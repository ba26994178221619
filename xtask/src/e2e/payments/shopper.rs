//! A buyer who follows the protocol: resend after a 503 or silence, sign again only after a 402.

use std::sync::atomic::Ordering;

use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::{Value, json};
use wuzzy_testkit::{Answer, Buyer, Call, wait_for};
use wuzzy_x402::{Network, Version};

use super::{Stage, TOPICS};

/// A signed request, and what the buyer expects to get and to pay.
pub struct Purchase {
    pub call: Call,
    pub price: u64,
    pub goods: Goods,
    status: u16,
}

/// What a purchase adds to an index.
#[derive(Clone, Copy, Default)]
pub struct Goods {
    pub urls: usize,
    /// Pages of balance.
    pub balance: usize,
}

/// How often a buyer met each kind of trouble.
#[derive(Default)]
pub struct Troubles {
    pub resent: usize,
    pub signed_again: usize,
    pub sent_twice: usize,
    pub walked_away: usize,
    pub forbidden: usize,
}

pub struct Shopper<'a> {
    pub buyer: Buyer,
    /// What was delivered, once for each thing that the buyer wanted.
    pub delivered: Vec<(Purchase, Answer)>,
    pub troubles: Troubles,
    abandoned: Vec<Purchase>,
    /// The latest index that it was delivered.
    index: Option<Value>,
    random: StdRng,
    stage: &'a Stage,
}

impl<'a> Shopper<'a> {
    pub(super) fn new(buyer: Buyer, seed: u64, stage: &'a Stage) -> Self {
        let (delivered, abandoned, troubles) = Default::default();
        Self {
            buyer,
            delivered,
            troubles,
            abandoned,
            index: None,
            random: StdRng::seed_from_u64(seed),
            stage,
        }
    }

    /// Wants one thing, and sees it through or walks away from it.
    pub fn shop(&mut self) {
        self.stage.begun.fetch_add(1, Ordering::Relaxed);
        let (call, goods, status) = self.wish();
        let version = *Version::ALL.choose(&mut self.random).unwrap();
        let (twice, impatient) = (self.random.random_bool(0.1), self.random.random_bool(0.3));
        loop {
            let quote = self.send_until_answered(&call).quote(version);
            let price = quote.offer(Network::BaseSepolia).expect("an offer").price.0;
            let purchase = Purchase { call: call.with(self.buyer.sign(&quote)), price, goods, status };
            let answer = match self.send_first(&purchase.call, twice) {
                Some(answer) => answer,
                None if impatient => {
                    self.troubles.walked_away += 1;
                    return self.abandoned.push(purchase);
                }
                None => {
                    self.troubles.resent += 1;
                    self.send_until_answered(&purchase.call)
                }
            };
            if answer.status != 402 {
                return self.accept(purchase, answer);
            }
            self.troubles.signed_again += 1;
        }
    }

    /// Resumes what was left unanswered. By now each is either paid for or void.
    pub fn come_back(&mut self) {
        for purchase in std::mem::take(&mut self.abandoned) {
            let answer = self.send_until_answered(&purchase.call);
            if answer.status != 402 {
                self.accept(purchase, answer);
            }
        }
    }

    pub fn send_until_answered(&self, call: &Call) -> Answer {
        wait_for("an answer", || send(self.stage, rand::random_range(0..2), call))
    }

    /// A request, what it buys, and the status that it should end in.
    fn wish(&mut self) -> (Call, Goods, u16) {
        let post = |path: &str, body: Value| Call::new("POST", path, &body.to_string());
        let (kind, count) = (self.random.random_range(0..100), self.random.random_range(1..=4));
        let fresh = |_| self.stage.site.url(&format!("/{}", self.random.random::<u64>()));
        let urls: Vec<_> = (0..count).map(fresh).collect();
        let topic = TOPICS.choose(&mut self.random);
        let (listed, balance) = (Goods { urls: count, balance: 0 }, Goods { urls: 0, balance: count });
        let append =
            |index: &Value, body| post(&format!("/indexes/{}/urls", index["id"].as_str().unwrap()), body);
        let site = json!({"site": urls[0], "maxPages": count});
        match (kind, &self.index) {
            (0..45, _) => (post("/search", json!({"query": topic})), Goods::default(), 200),
            (45..50, _) => (post("/indexes/global/urls", json!({"urls": urls})), Goods::default(), 403),
            (50..65, Some(index)) => (append(index, json!({"urls": urls})), listed, 200),
            (65..80, Some(index)) if index["balance"].is_null() => (append(index, site), balance, 200),
            (65..80, Some(index)) => (append(index, json!({"maxPages": count})), balance, 200),
            (..90, _) => (post("/indexes", site), balance, 201),
            _ => (post("/indexes", json!({"name": topic, "urls": urls})), listed, 201),
        }
    }

    /// Sends once, or to both processes at once.
    fn send_first(&mut self, call: &Call, twice: bool) -> Option<Answer> {
        let (stage, server) = (self.stage, rand::random_range(0..2));
        self.troubles.sent_twice += usize::from(twice);
        let (one, other) = std::thread::scope(|scope| {
            let copy = twice.then(|| scope.spawn(|| send(stage, 1 - server, call)));
            (send(stage, server, call), copy.and_then(|thread| thread.join().unwrap()))
        });
        if let (Some(one), Some(other)) = (&one, &other) {
            // A 402 names the port of the process that sent it.
            let agree = one.status == other.status && (one.status == 402 || one.text == other.text);
            assert!(agree, "two copies were answered apart: {one:?} and {other:?}");
        }
        one.or(other)
    }

    fn accept(&mut self, purchase: Purchase, answer: Answer) {
        let answer = answer.expect(purchase.status);
        match purchase.status {
            403 => return self.troubles.forbidden += 1,
            201 => self.index = Some(answer.json()),
            _ => {}
        }
        self.delivered.push((purchase, answer));
    }
}

/// `None` when the buyer cannot tell what happened.
fn send(stage: &Stage, server: usize, call: &Call) -> Option<Answer> {
    let origin = stage.origins.read().unwrap()[server].clone();
    call.send(&origin).ok().filter(|answer| answer.status != 503)
}

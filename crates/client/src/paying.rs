//! Answering a 402: with one payment, or with a sign-in.

use std::{
    thread::sleep,
    time::{Duration, Instant},
};

use chrono::Utc;
use serde::de::DeserializeOwned;
use ureq::http::StatusCode;
use wuzzy_x402::{Header, Key, Micros, Payment, Quote, Receipt, sign_in};

use crate::{
    Answer, Client, Consent, Error, Paid, Price,
    http::{Call, Reply, quote_error},
    journal::Entry,
};

const SHORTEST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

/// A payment as it is sent.
struct Signed {
    header: Header,
    payment: Payment,
}

impl Signed {
    fn read(value: String) -> Option<Self> {
        let payment = Payment::decode(&value).ok()?;
        Some(Self { header: Header { name: payment.version.payment_header(), value }, payment })
    }

    fn has_lapsed(&self) -> bool {
        self.payment.authorization.valid_before < Utc::now().timestamp().unsigned_abs()
    }
}

impl Client {
    /// Makes a call that may cost money.
    pub(crate) fn buy<T: DeserializeOwned>(
        &self,
        call: &Call,
        consent: impl FnOnce(Price) -> Consent,
    ) -> Result<Answer<T>, Error> {
        self.answer_quote(call, consent, false)
    }

    /// Makes a call that is free for the wallet, unless the service names a price.
    pub(crate) fn sign_in_or_buy<T: DeserializeOwned>(
        &self,
        call: &Call,
        consent: impl FnOnce(Price) -> Consent,
    ) -> Result<Answer<T>, Error> {
        self.answer_quote(call, consent, true)
    }

    fn answer_quote<T: DeserializeOwned>(
        &self,
        call: &Call,
        consent: impl FnOnce(Price) -> Consent,
        may_be_free: bool,
    ) -> Result<Answer<T>, Error> {
        let reply = self.http.send(call, None)?;
        let Some(quote) = reply.quote()? else { return reply.answer() };
        let (key, network) = (self.key()?, self.config.network);
        let unwritable = |cause| self.unwritable(cause);

        let mut entry = self.entry(call)?;
        if let Some(earlier) = Signed::read(entry.payment().map_err(unwritable)?) {
            match self.deliver(call, &earlier, entry) {
                // It was refused and can never be settled now, so this call may sign its own.
                Err(Error::PaymentRefused { .. }) if earlier.has_lapsed() => entry = self.entry(call)?,
                outcome => return outcome,
            }
        }

        // Only now, since it may be free just because an earlier payment for it has settled.
        if may_be_free && quote.extension(sign_in::NAME).is_some() {
            return self.prove(call, &quote);
        }
        let offer = quote.offer(network)?;
        match consent(Price { amount: offer.price, network, pay_to: offer.pay_to }) {
            Consent::WithinCaps => self.budget.take(offer.price)?,
            Consent::Confirmed => self.budget.take_confirmed(offer.price),
            Consent::Declined => return Err(Error::Declined { price: offer.price }),
        }
        let signed =
            Signed::read(offer.sign(key).value).ok_or_else(|| Error::unreadable("its terms are odd"))?;
        entry.record(&signed.header.value).map_err(unwritable)?;
        self.deliver(call, &signed, entry)
    }

    /// Resends the payment that is in doubt for `call`, and signs none. `None` if there is none that could settle.
    pub(crate) fn resume<T: DeserializeOwned>(&self, call: &Call) -> Option<Result<Answer<T>, Error>> {
        // A free service needs no journal, so none is made.
        let entry = self.config.journal.exists().then(|| self.entry(call).ok())??;
        let earlier = Signed::read(entry.payment().ok()?)?;
        match self.deliver(call, &earlier, entry) {
            Err(Error::PaymentRefused { .. }) if earlier.has_lapsed() => None,
            outcome => Some(outcome),
        }
    }

    fn entry(&self, call: &Call) -> Result<Entry, Error> {
        Entry::open(&self.config.journal, self.key()?.wallet(), self.config.network, call)
            .map_err(|cause| self.unwritable(cause))
    }

    fn unwritable(&self, cause: std::io::Error) -> Error {
        Error::Journal { folder: self.config.journal.clone(), cause }
    }

    /// Makes a free call that proves the wallet. No payment is signed, since a service could settle it.
    pub(crate) fn sign_in<T: DeserializeOwned>(&self, call: &Call) -> Result<Answer<T>, Error> {
        let reply = self.http.send(call, None)?;
        let Some(quote) = reply.quote()? else { return reply.answer() };
        self.prove(call, &quote)
    }

    fn prove<T: DeserializeOwned>(&self, call: &Call, quote: &Quote) -> Result<Answer<T>, Error> {
        let proof = quote.sign_in(self.key()?, &call.url).map_err(quote_error)?;
        self.http.send(call, Some(&proof))?.answer()
    }

    fn key(&self) -> Result<&Key, Error> {
        self.config.key.as_ref().ok_or(Error::NoWallet)
    }

    /// Sends one payment until the service gives a verdict, or our patience ends.
    fn deliver<T: DeserializeOwned>(
        &self,
        call: &Call,
        signed: &Signed,
        entry: Entry,
    ) -> Result<Answer<T>, Error> {
        let Payment { version, network, authorization, .. } = &signed.payment;
        let (price, mut first_failure) = (Micros(authorization.value), None);
        let reply = loop {
            let (cause, asked_pause) = match self.http.send(call, Some(&signed.header)) {
                Ok(reply) => match reply.check() {
                    Err(cause) if cause.is_transient() => (cause, retry_after(&reply)),
                    _ => break reply,
                },
                Err(cause) => (cause, None),
            };
            entry.share();
            // Counted from here, since one slow settlement can outlast all our patience.
            let waited = first_failure.get_or_insert_with(Instant::now).elapsed();
            let pause = asked_pause.unwrap_or(waited / 2).clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
            if !cause.is_transient() || waited + pause > self.config.patience {
                return Err(Error::InDoubt { price, cause: Box::new(cause) });
            }
            sleep(pause);
        };
        entry.conclude(&signed.header.value);
        if reply.status == StatusCode::PAYMENT_REQUIRED {
            return Err(Error::PaymentRefused { price, said: reply.said() });
        }
        let receipt = reply.header(version.receipt_header()).and_then(|value| Receipt::decode(value).ok());
        let transaction = receipt.filter(|receipt| receipt.success).map(|receipt| receipt.transaction);
        let answer = reply.answer().map_err(|error| match error {
            Error::Unreadable { cause } => {
                Error::Unreadable { cause: format!("{cause}, and {price} was paid for it") }
            }
            other => other,
        })?;
        Ok(Answer { paid: Some(Paid { amount: price, network: *network, transaction }), ..answer })
    }
}

fn retry_after(reply: &Reply) -> Option<Duration> {
    reply.header("retry-after")?.parse().ok().map(Duration::from_secs)
}

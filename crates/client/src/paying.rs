//! Answering a 402: with one payment, or with a sign-in.

mod ahead;
mod signed;

use std::{
    io,
    thread::sleep,
    time::{Duration, Instant},
};

use serde::de::DeserializeOwned;
use wuzzy_x402::{Key, Micros, Offer, Quote, sign_in};

use self::signed::Signed;
use crate::{
    Answer, Client, Consent, Error, Price,
    http::{Call, Reply, quote_error},
    journal::Entry,
};

const SHORTEST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

/// What a 402 is taken to ask for.
#[derive(Clone, Copy)]
enum Asked<'a> {
    Pay,
    /// A sign-in, if it has a challenge.
    SignInOrPay,
    /// A payment in place of this one, which was signed for outdated terms.
    Correct(&'a Signed),
}

impl Client {
    /// Makes a call that may cost money.
    pub(crate) fn buy<T: DeserializeOwned>(
        &self,
        call: &Call,
        consent: impl FnOnce(Price) -> Consent,
    ) -> Result<Answer<T>, Error> {
        self.ask_and_pay(call, consent, Asked::Pay)
    }

    /// Makes a call that is free for the wallet, unless the service names a price.
    pub(crate) fn sign_in_or_buy<T: DeserializeOwned>(
        &self,
        call: &Call,
        consent: impl FnOnce(Price) -> Consent,
    ) -> Result<Answer<T>, Error> {
        self.ask_and_pay(call, consent, Asked::SignInOrPay)
    }

    fn ask_and_pay<T: DeserializeOwned>(
        &self,
        call: &Call,
        consent: impl FnOnce(Price) -> Consent,
        asked: Asked,
    ) -> Result<Answer<T>, Error> {
        let reply = self.http.send(call, None)?;
        let Some(quote) = reply.quote()? else { return reply.answer() };
        self.pay(call, &quote, consent, asked)
    }

    fn pay<T: DeserializeOwned>(
        &self,
        call: &Call,
        quote: &Quote,
        consent: impl FnOnce(Price) -> Consent,
        asked: Asked,
    ) -> Result<Answer<T>, Error> {
        let (mut entry, earlier) = self.open_entry(call)?;
        if let Some(earlier) = earlier {
            match self.deliver(call, &earlier, entry) {
                // It was refused and can never be settled now, so this call may sign its own.
                Err(Error::PaymentRefused { .. }) if earlier.has_lapsed() => entry = self.open_entry(call)?.0,
                outcome => return outcome,
            }
        }

        let outdated = match asked {
            // Only now, since it may be free just because an earlier payment for it has settled.
            Asked::SignInOrPay if quote.extension(sign_in::NAME).is_some() => {
                return self.prove(call, quote);
            }
            Asked::SignInOrPay | Asked::Pay => None,
            Asked::Correct(outdated) => Some(outdated),
        };
        let offer = quote.offer(self.config.network)?;
        match consent(Price { amount: offer.price, network: offer.network, pay_to: offer.pay_to }) {
            Consent::WithinCaps => {
                self.budget.take(offer.price, outdated.map_or(Micros(0), Signed::price))?
            }
            Consent::Confirmed => self.budget.take_confirmed(offer.price),
            Consent::Declined => return Err(Error::Declined { price: offer.price }),
        }
        self.deliver(call, &self.sign(&offer, outdated, &entry)?, entry)
    }

    /// Resends the payment that is in doubt for `call`, and signs none. `None` if there is none that could settle.
    pub(crate) fn resume<T: DeserializeOwned>(&self, call: &Call) -> Option<Result<Answer<T>, Error>> {
        // A free service needs no journal, so none is made.
        let (entry, earlier) = self.config.journal.exists().then(|| self.open_entry(call).ok())??;
        let earlier = earlier?;
        match self.deliver(call, &earlier, entry) {
            Err(Error::PaymentRefused { .. }) if earlier.has_lapsed() => None,
            outcome => Some(outcome),
        }
    }

    /// A call's place in the journal, and its payment in doubt.
    fn open_entry(&self, call: &Call) -> Result<(Entry, Option<Signed>), Error> {
        let entry = Entry::open(&self.config.journal, self.key()?.wallet(), self.config.network, call);
        let entry = entry.map_err(|cause| self.unwritable(cause))?;
        let earlier = Signed::read(entry.payment().map_err(|cause| self.unwritable(cause))?);
        Ok((entry, earlier))
    }

    /// Signs a payment and records it. It takes the nonce of an `outdated` one, and the token takes a nonce only
    /// once, so a service that holds both can settle just one.
    fn sign(&self, offer: &Offer, outdated: Option<&Signed>, entry: &Entry) -> Result<Signed, Error> {
        let key = self.key()?;
        let mut authorization = offer.authorization(key.wallet());
        if let Some(outdated) = outdated {
            authorization.nonce = outdated.payment.authorization.nonce;
        }
        let signed = Signed::read(offer.sign_authorization(authorization, key).value)
            .ok_or_else(|| Error::unreadable("its terms are odd"))?;
        entry.record(&signed.header.value).map_err(|cause| self.unwritable(cause))?;
        Ok(signed)
    }

    fn unwritable(&self, cause: io::Error) -> Error {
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

    fn deliver<T: DeserializeOwned>(
        &self,
        call: &Call,
        signed: &Signed,
        entry: Entry,
    ) -> Result<Answer<T>, Error> {
        let first = self.http.send(call, Some(&signed.header));
        signed.answer(&self.await_verdict(call, signed, entry, first)?)
    }

    /// Sends again a payment that has been `sent`, until the service gives a verdict or our patience ends.
    fn await_verdict(
        &self,
        call: &Call,
        signed: &Signed,
        entry: Entry,
        mut sent: Result<Reply, Error>,
    ) -> Result<Reply, Error> {
        let mut first_failure = None;
        let reply = loop {
            let (cause, asked_pause) = match sent {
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
                return Err(Error::InDoubt { price: signed.price(), cause: Box::new(cause) });
            }
            sleep(pause);
            sent = self.http.send(call, Some(&signed.header));
        };
        entry.conclude(&signed.header.value);
        Ok(reply)
    }
}

fn retry_after(reply: &Reply) -> Option<Duration> {
    reply.header("retry-after")?.parse().ok().map(Duration::from_secs)
}

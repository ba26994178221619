//! Paying with the first request, on terms that are known from an earlier call.

use serde::de::DeserializeOwned;
use wuzzy_x402::{Micros, Quote};

use super::{Asked, Signed};
use crate::{
    Answer, Client, Consent, Error,
    http::{Call, failure, never_left},
    journal::Entry,
};

impl Client {
    /// Makes a call whose price does not depend on its body, within the caps.
    pub(crate) fn buy_at_fixed_price<T: DeserializeOwned>(&self, call: &Call) -> Result<Answer<T>, Error> {
        let bought = self.buy_ahead_if_known(call);
        match &bought {
            Ok((Answer { paid: Some(paid), .. }, Some(quote))) if paid.transaction.is_some() => {
                self.quotes.keep(&call.url, quote.clone());
            }
            // Asking first costs no budget, whether the service has changed or the caller makes mistakes.
            _ => self.quotes.forget(&call.url),
        }
        Ok(bought?.0)
    }

    /// The answer, and the quote that it was paid on.
    fn buy_ahead_if_known<T: DeserializeOwned>(
        &self,
        call: &Call,
    ) -> Result<(Answer<T>, Option<Quote>), Error> {
        let pay =
            |quote: Quote, asked| Ok((self.pay(call, &quote, |_| Consent::WithinCaps, asked)?, Some(quote)));
        let Some((known, signed, entry)) = self.sign_ahead(call)? else {
            let reply = self.http.send(call, None)?;
            return match reply.quote()? {
                Some(quote) => pay(quote, Asked::Pay),
                None => Ok((reply.answer()?, None)),
            };
        };
        let first = match self.http.exchange(call, Some(&signed.header)) {
            Err(error) if never_left(&error) => {
                entry.conclude(&signed.header.value);
                self.budget.give_back(signed.price());
                return Err(failure(call, error));
            }
            sent => sent.map_err(|error| failure(call, error)),
        };
        let reply = self.await_verdict(call, &signed, entry, first)?;
        match reply.quote() {
            Ok(Some(quote)) if signed.is_outdated_by(&quote) => pay(quote, Asked::Correct(&signed)),
            _ => Ok((signed.answer(&reply)?, Some(known))),
        }
    }

    /// `None` if the service must be asked first: no terms are known, the caps forbid them, or an earlier payment
    /// for this call is in doubt.
    fn sign_ahead(&self, call: &Call) -> Result<Option<(Quote, Signed, Entry)>, Error> {
        let Some(quote) = self.quotes.get(&call.url) else { return Ok(None) };
        let (offer, (entry, earlier)) = (quote.offer(self.config.network)?, self.open_entry(call)?);
        if earlier.is_some() || self.budget.take(offer.price, Micros(0)).is_err() {
            return Ok(None);
        }
        let signed = self.sign(&offer, None, &entry)?;
        Ok(Some((quote, signed, entry)))
    }
}

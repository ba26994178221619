//! Money, in whole millionths of a dollar.

use std::fmt;
use std::str::FromStr;

const DECIMALS: usize = 6;
const PER_DOLLAR: u64 = 1_000_000;

/// An amount of USDC in its atomic unit. Parses from and prints as dollars, such as `$0.02`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Micros(pub u64);

/// Text that is not an amount of dollars.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum InvalidPrice {
    #[error("not an amount of dollars; write it like 0.02 or $0.02")]
    Syntax,
    #[error("USDC has six decimals; round the amount to 0.000001")]
    TooPrecise,
    #[error("the amount is too large; write it in dollars, like 0.02")]
    TooLarge,
}

impl Micros {
    /// The price of `count` items, unless it overflows.
    pub fn times(self, count: usize) -> Option<Self> {
        self.0.checked_mul(count as u64).map(Self)
    }
}

impl FromStr for Micros {
    type Err = InvalidPrice;

    fn from_str(text: &str) -> Result<Self, InvalidPrice> {
        let text = text.trim();
        let text = text.strip_prefix('$').unwrap_or(text);
        let (dollars, fraction) = text.split_once('.').unwrap_or((text, ""));
        let digits = format!("{dollars}{fraction}");
        // `.50` is what a shell leaves of an unquoted `$1.50`.
        if dollars.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(InvalidPrice::Syntax);
        }
        if fraction.len() > DECIMALS {
            return Err(InvalidPrice::TooPrecise);
        }
        format!("{dollars}{fraction:0<DECIMALS$}").parse().map(Self).map_err(|_| InvalidPrice::TooLarge)
    }
}

impl fmt::Display for Micros {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let fraction = format!("{:0DECIMALS$}", self.0 % PER_DOLLAR);
        f.pad(&format!("${}.{:0<2}", self.0 / PER_DOLLAR, fraction.trim_end_matches('0')))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dollars_parse_exactly_and_print_back() {
        for (text, micros, printed) in [
            ("$0.01", 10_000, "$0.01"),
            (" 0.02 ", 20_000, "$0.02"),
            ("0.5", 500_000, "$0.50"),
            ("20", 20_000_000, "$20.00"),
            ("0.000001", 1, "$0.000001"),
            ("$1.005", 1_005_000, "$1.005"),
        ] {
            assert_eq!(text.parse(), Ok(Micros(micros)), "{text}");
            assert_eq!(Micros(micros).to_string(), printed);
        }
    }

    #[test]
    fn anything_else_is_refused() {
        for text in ["", "$", ".50", "-1", "+1", "1e3", "0,02", "1.2.3", "€1", "1 2"] {
            assert_eq!(text.parse::<Micros>(), Err(InvalidPrice::Syntax), "{text}");
        }
        assert_eq!("0.0000001".parse::<Micros>(), Err(InvalidPrice::TooPrecise));
        assert_eq!("99999999999999999".parse::<Micros>(), Err(InvalidPrice::TooLarge));
    }

    #[test]
    fn multiplying_loses_nothing() {
        assert_eq!(Micros(20_000).times(205), Some(Micros(4_100_000)));
        assert_eq!(Micros(u64::MAX).times(2), None);
    }
}

use wuzzy_billing::MeterConfig;
use wuzzy_x402::Micros;

/// What a request buys.
#[derive(Clone, Copy)]
pub(crate) enum Offer {
    Search,
    Contents,
    Changes,
    Commission { pages: usize },
    Append { pages: usize },
    Refresh { pages: usize },
}

impl Offer {
    pub(super) fn price(self, config: &MeterConfig) -> Micros {
        match self {
            Self::Search | Self::Contents | Self::Changes => config.price,
            Self::Commission { pages } | Self::Append { pages } | Self::Refresh { pages } => {
                config.page_price.times(pages).unwrap_or(Micros(u64::MAX))
            }
        }
    }

    /// Shown to the buyer and the facilitator, so it names no index.
    pub(super) fn description(self, config: &MeterConfig) -> String {
        match self {
            Self::Search => config.description.clone(),
            Self::Contents => "The text of Wuzzy pages with onchain provenance".to_owned(),
            Self::Changes => "What has changed in a Wuzzy index, with onchain provenance".to_owned(),
            Self::Commission { pages } => format!("Commission a Wuzzy index of {pages} page(s)"),
            Self::Append { pages } => format!("Append {pages} page(s) to a Wuzzy index"),
            Self::Refresh { pages } => format!("Refresh {pages} page(s) of a Wuzzy index"),
        }
    }
}

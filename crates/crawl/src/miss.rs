//! Every way in which a URL yields no page.

use std::time::Duration;

/// Why a URL yielded no page to index. The message is one line, fit for a log and for a buyer.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Miss {
    /// The validators that were sent still hold.
    #[error("not modified")]
    NotModified,
    /// A redirect led to a page that the caller said it already has.
    #[error("redirects to a page that has been fetched already")]
    Known,
    /// The caller passed it over, for this reason.
    #[error("{0}")]
    Unwanted(&'static str),
    #[error("forbidden by robots.txt")]
    Forbidden,
    #[error("robots.txt could not be read ({0}), so nothing on the site may be fetched for now")]
    RobotsUnavailable(Box<Miss>),
    #[error("{0} is not a public address")]
    Private(String),
    #[error("redirects to {0}, which is outside this crawl")]
    OutOfScope(String),
    #[error("bad redirect: its Location {0}")]
    BadRedirect(String),
    #[error("redirects in a loop, or more than five times")]
    RedirectLoop,
    #[error("HTTP {0}")]
    Http(u16),
    #[error("unusable content-type: {0}")]
    NotAPage(String),
    #[error("larger than {0} MiB")]
    TooLarge(u64),
    #[error("unsupported content-encoding: {0}")]
    UnknownEncoding(String),
    #[error("the body was cut off or corrupt ({0})")]
    BrokenBody(String),
    #[error("timed out")]
    Timeout,
    #[error("the connection failed ({0})")]
    Network(String),
    #[error("could not be canonicalized: {0}")]
    Unreadable(String),
    /// A sound file with nothing to index, such as a scan, or JSON that describes no API.
    #[error("{0}")]
    NoText(String),
    #[error("thin: too little text to index")]
    Thin,
    #[error("thin: the page needs JavaScript to show its text")]
    NeedsScript,
    #[error("thin: its scripts show no text without {0}")]
    ScriptRefused(String),
    #[error("could not be rendered: {0}")]
    Unrendered(String),
    #[error("a docsify shell; its pages are the markdown files under {0}")]
    DocsifyShell(String),
    #[error("the page says noindex")]
    NoIndex,
    #[error("the site sent a challenge for bots in place of the page")]
    Challenge,
    /// The caller does not believe the page's new text.
    #[error("held back: different pages now give this same text, as during maintenance or behind a login")]
    HeldBack,
    /// What was held back has lasted, and is no page.
    #[error("a notice that other pages give too has taken its place")]
    Replaced,
    #[error("the site sent a sign-in form in place of the page")]
    SignInForm,
    /// Why a file of a folder could not be used.
    #[error("{0}")]
    File(String),
    #[error("the file has been deleted")]
    Deleted,
    #[error("the site has no sitemap")]
    NoSitemap,
    #[error("the sitemap lists pages of {0}; name that site instead")]
    OtherHost(String),
    /// Nothing was requested: the host's `Crawl-delay` or `Retry-After` is too long to sit out.
    #[error("the site asks for a wait of {} s (Crawl-delay or Retry-After)", .0.as_secs())]
    Deferred(Duration),
    /// Nothing is known about the URL: the fetcher was stopped, or its pacer failed.
    #[error("interrupted: {0}")]
    Interrupted(String),
}

impl Miss {
    /// Whether asking again soon may give another answer.
    pub fn is_transient(&self) -> bool {
        match self {
            Self::Http(status) => matches!(status, 408 | 425 | 429 | 500 | 502..=504 | 506..),
            Self::RobotsUnavailable(_)
            | Self::BrokenBody(_)
            | Self::Timeout
            | Self::Network(_)
            | Self::Challenge
            | Self::HeldBack
            | Self::Deferred(_)
            | Self::Interrupted(_) => true,
            _ => false,
        }
    }

    /// Whether the site answered with a stand-in for the page.
    pub fn is_placeholder(&self) -> bool {
        matches!(self, Self::Challenge | Self::HeldBack)
    }

    /// Whether the site says that the page does not exist.
    pub fn is_gone(&self) -> bool {
        matches!(self, Self::Http(404 | 410))
    }

    /// Whether a stored copy of the page must leave search.
    pub fn withdraws(&self) -> bool {
        self.is_gone()
            || matches!(self, Self::Deleted | Self::Forbidden | Self::NoIndex | Self::NoText(_) | Self::Thin)
            || matches!(
                self,
                Self::NeedsScript | Self::ScriptRefused(_) | Self::DocsifyShell(_) | Self::Replaced
            )
    }

    /// Whether something went wrong, as opposed to the URL being passed over by rule.
    pub fn is_failure(&self) -> bool {
        !matches!(
            self,
            Self::NotModified
                | Self::Known
                | Self::Unwanted(_)
                | Self::Deleted
                | Self::Forbidden
                | Self::OutOfScope(_)
                | Self::NotAPage(_)
                | Self::NoText(_)
                | Self::Thin
                | Self::NeedsScript
                | Self::ScriptRefused(_)
                | Self::DocsifyShell(_)
                | Self::NoIndex
                | Self::Replaced
                | Self::NoSitemap
                | Self::OtherHost(_)
                | Self::Deferred(_)
        )
    }
}

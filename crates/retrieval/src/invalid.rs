/// What is wrong with a request, in words for whoever sent it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct InvalidSearch(String);

impl InvalidSearch {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }
}

use std::fmt;

/// What makes two vectors comparable.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Model {
    pub name: String,
    /// The number of dimensions.
    pub width: usize,
    /// What is put before each chunk.
    pub document_prefix: String,
}

impl fmt::Display for Model {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.document_prefix.as_str() {
            "" => write!(out, "{} ({} dimensions)", self.name, self.width),
            prefix => write!(out, "{} ({} dimensions, prefix {prefix:?})", self.name, self.width),
        }
    }
}

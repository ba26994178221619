//! Reads tensors from a safetensors file.

use safetensors::{Dtype, SafeTensorError, SafeTensors};

use crate::WIDTH;

/// The file does not hold the weights of this model.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct LoadError(String);

impl From<SafeTensorError> for LoadError {
    fn from(error: SafeTensorError) -> Self {
        Self(error.to_string())
    }
}

/// The tensors whose names start with one prefix, such as those of a layer.
pub(crate) struct Weights<'a> {
    file: &'a SafeTensors<'a>,
    prefix: String,
}

impl<'a> Weights<'a> {
    pub fn new(file: &'a SafeTensors<'a>) -> Self {
        Self { file, prefix: String::new() }
    }

    pub fn under(&self, name: &str) -> Self {
        Self { file: self.file, prefix: format!("{}{name}.", self.prefix) }
    }

    pub fn has(&self, name: &str) -> bool {
        self.file.tensor(&format!("{}{name}", self.prefix)).is_ok()
    }

    /// A tensor's numbers, row by row, and the length of a row.
    pub fn matrix(&self, name: &str) -> Result<(Vec<f32>, usize), LoadError> {
        let (format, bytes, columns) = self.stored(name)?;
        Ok((format.decode(bytes), columns))
    }

    pub fn vector(&self, name: &str) -> Result<Vec<f32>, LoadError> {
        Ok(self.matrix(name)?.0)
    }

    pub fn table(&self, name: &str) -> Result<Table, LoadError> {
        let (format, bytes, _) = self.stored(name)?;
        Ok(Table { format, bytes: bytes.to_vec() })
    }

    fn stored(&self, name: &str) -> Result<(Format, &'a [u8], usize), LoadError> {
        let tensor = self.file.tensor(&format!("{}{name}", self.prefix))?;
        let format = match tensor.dtype() {
            Dtype::F32 => Format::F32,
            Dtype::BF16 => Format::Bf16,
            other => return Err(LoadError(format!("{}{name} is stored as {other:?}", self.prefix))),
        };
        Ok((format, tensor.data(), tensor.shape().last().copied().unwrap_or(1)))
    }
}

/// An embedding table. It stays in the file's format, since a text reads only a few of its rows.
pub(crate) struct Table {
    format: Format,
    bytes: Vec<u8>,
}

impl Table {
    pub fn row(&self, number: usize) -> Vec<f32> {
        let size = WIDTH * self.format.size();
        self.format.decode(&self.bytes[number * size..][..size])
    }
}

#[derive(Clone, Copy)]
enum Format {
    F32,
    /// The upper half of an `f32`.
    Bf16,
}

impl Format {
    fn size(self) -> usize {
        match self {
            Self::F32 => 4,
            Self::Bf16 => 2,
        }
    }

    fn decode(self, bytes: &[u8]) -> Vec<f32> {
        let widen = |half: u16| f32::from_bits(u32::from(half) << 16);
        match self {
            Self::F32 => bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect(),
            Self::Bf16 => bytes.as_chunks().0.iter().map(|&bytes| widen(u16::from_le_bytes(bytes))).collect(),
        }
    }
}

//! `Throughput`: how much work one call does.

use mare_mark::__bridge::Work;
use serde::{Deserialize, Serialize};

/// How much work one call does. Two builds are not compared on a benchmark if they give it
/// different throughputs.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Throughput {
    /// A number of bits. It is reported in bytes.
    Bits(u64),
    /// A number of bytes.
    Bytes(u64),
    /// The same as [`Bytes`](Self::Bytes).
    BytesDecimal(u64),
    /// A number of items of any kind.
    Elements(u64),
    /// A number of items, and their size.
    ElementsAndBytes {
        /// The number of items.
        elements: u64,
        /// The total bytes of all the items.
        bytes: u64,
    },
}

impl Throughput {
    /// Converts it to mare_mark's form.
    pub(crate) fn work(&self) -> Work {
        let (bytes, elements) = match *self {
            Self::Bits(bits) => (Some(bits as f64 / 8.0), None),
            Self::Bytes(bytes) | Self::BytesDecimal(bytes) => (Some(bytes as f64), None),
            Self::Elements(elements) => (None, Some(elements as f64)),
            Self::ElementsAndBytes { elements, bytes } => {
                (Some(bytes as f64), Some(elements as f64))
            }
        };
        Work { bytes, elements }
    }
}

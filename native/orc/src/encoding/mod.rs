//! The encodings of single streams.

mod bytes;
mod integers;
mod runs;
#[cfg(test)]
mod tests;
pub(crate) mod varint;

pub(crate) use bytes::{Booleans, ByteRuns};
pub(crate) use integers::{IntegerFormat, Integers};
pub(crate) use runs::Literal;

//! What an embedder supplies: storage, memory budget, cancellation and metrics.

mod error;

pub use error::{Error, ErrorKind, Result};

//! What the C, Java and C++ bindings share. It serves only them, and may change in any release.

mod collation;
mod guard;
pub mod objects;
mod options;

pub use collation::{escape_character, refusal};
pub use guard::guard;

//! The tag service behind `crampon tags`. Its interface is HTTP; this crate may change in any release.

mod api;
mod error;
mod privileges;
mod server;
mod store;
mod target;
mod warehouse;

pub use api::PageLimits;
pub use error::{Error, Result};
pub use privileges::Privilege;
pub use server::serve;
pub use store::Store;
pub use warehouse::Warehouse;

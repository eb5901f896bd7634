//! Makes new versions of a table's metadata. It serves `crampon-edit`, and may change in any release.

mod catalog;
mod draft;
mod entries;
mod expiry;
mod folder;
mod manifest_writer;
mod new_schema;
mod new_snapshot;
mod summary;

pub use catalog::{Catalog, CommitOutcome};
pub use draft::Draft;
pub use entries::FileKey;
pub use expiry::{Expired, Retention};
pub use folder::FolderCatalog;
pub use new_snapshot::FileChanges;

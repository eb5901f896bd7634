//! Iceberg types and values, and the descriptions of scans and splits.

mod column_path;
mod description;
mod name_mapping;
mod partition;
mod relocation;
mod schema;
mod schema_json;
mod types;
mod value;
mod value_json;

pub use description::{DeleteFile, FileFormat, ScanDescription, SplitDescription};
pub use name_mapping::{MappedField, NameMapping};
pub use partition::{PartitionField, PartitionSpec, Transform};
pub use relocation::{Relocation, relocate};
pub use schema::Schema;
pub use types::{Field, Type};
pub use value::Value;

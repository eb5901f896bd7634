//! Iceberg types and values, and the descriptions of scans and splits.

mod column_path;
mod description;
mod name_mapping;
mod partition;
mod predicate;
mod predicate_json;
mod pruning;
mod relocation;
mod schema;
mod schema_json;
mod types;
mod value;
mod value_json;

pub use description::{DeleteFile, FileFormat, ScanDescription, SortKey, SplitDescription};
pub use name_mapping::{MappedField, NameMapping};
pub use partition::{PartitionField, PartitionSpec, Transform};
pub use predicate::{Comparison, Condition, Predicate, Test, ValueSet};
pub use pruning::{ColumnSummary, Outcomes};
pub use relocation::{Relocation, relocate};
pub use schema::Schema;
pub use types::{Field, Type};
pub use value::Value;

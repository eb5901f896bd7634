//! File generators, a fake storage and a naive model of reading, for tests and benchmarks. Misuse panics.

pub mod arrays;
pub mod avro_data;
pub mod files;
pub mod naive;
pub mod orc_data;
pub mod random;
mod storage;
pub mod table;

pub use storage::MemoryStorage;

/// One value for each field of a schema.
pub type Row = Vec<Option<crampon_model::Value>>;

//! File generators, a fake storage and a naive model of reading, for tests and benchmarks. Misuse panics.

pub mod arrays;
pub mod avro_data;
pub mod bombs;
pub mod files;
pub mod naive;
pub mod orc_data;
pub mod orc_layout;
pub mod orc_samples;
pub mod random;
pub mod sample_table;
mod storage;
pub mod table;

pub use storage::MemoryStorage;

/// One value for each field of a schema.
pub type Row = Vec<Option<crampon_model::Value>>;

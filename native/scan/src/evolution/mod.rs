//! Schema evolution: turns what a file stores into what the table's schema asks for, matching by field id.
//!
//! A [`Resolver`] plans that once for each file, and the [`Projection`]s that it returns carry it out for each batch.

mod constant;
mod convert;
mod projection;
mod resolver;

pub(crate) use projection::Projection;
pub(crate) use resolver::{Absent, PartitionValues, Resolver};

pub(crate) fn invalid_data(cause: arrow_schema::ArrowError) -> crampon_host::Error {
    crampon_host::Error::corrupt(format!("the data does not fit the schema: {cause}"))
}

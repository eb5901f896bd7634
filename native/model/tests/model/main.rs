//! Tests of the model's encodings. Expected values follow the Iceberg spec's appendices.

mod descriptions;
mod predicates;
mod schemas;
mod transforms;
mod values;

//! Whole files through the public interface. `tests/formats` compares with files from Java's and Presto's writers.

mod corpus;
mod damage;
mod reading;
mod support;

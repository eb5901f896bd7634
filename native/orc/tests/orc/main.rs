//! Whole files through the public interface.

mod corpus;
mod support;

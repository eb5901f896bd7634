//! Tests of the split reader through its public interface.

mod bad_input;
mod equality_deletes;
mod evolution;
mod model;
mod position_deletes;
mod resources;
mod support;

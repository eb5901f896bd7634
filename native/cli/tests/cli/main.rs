//! Runs the `crampon` command as a user does.

mod collation;
mod scan;

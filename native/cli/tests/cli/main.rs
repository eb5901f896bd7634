//! Runs the `crampon` command as a user does.

mod scan;

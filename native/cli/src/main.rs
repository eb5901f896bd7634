//! The `crampon` command.

fn main() {}

//! Collation straight on UTF-8.

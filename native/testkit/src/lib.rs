//! Table generators for tests and benchmarks.

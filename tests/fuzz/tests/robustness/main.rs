//! Whatever happens to files or their reads, the outcome is the right rows or an error.

mod faults;
mod mutations;
mod stack;

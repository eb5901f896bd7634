//! Turns SQL text into filters. `docs/cli.md` lists what the text may hold.
//!
//! ```
//! use crampon_model::{Comparison, Field, Predicate, Schema, Test, Type, Value};
//!
//! let schema = Schema::new(vec![Field::optional(1, "age", Type::Int)]);
//! let at_most_17 = Predicate::test(1, Test::Compare(Comparison::LessOrEqual, Value::Int(17)));
//! assert_eq!(crampon_sql::parse_filter("age < 17.5", &schema)?, at_most_17);
//! # Ok::<(), crampon_host::Error>(())
//! ```

mod conditions;
mod filter;
mod literal;
mod number;
mod time;
mod tokens;

pub use filter::parse_filter;
pub use time::parse_timestamp_millis;

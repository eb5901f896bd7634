//! A collation's arguments and errors, in the terms of the bindings.

use crampon_host::{Error, Result};

/// Turns a collation's refusal into the library's error.
pub fn refusal(error: crampon_collation::Error) -> Error {
    match error {
        crampon_collation::Error::Unsupported(message) => Error::unsupported(message),
        other => Error::invalid_argument(other.to_string()),
    }
}

/// A LIKE pattern's escape character, which is -1 for none.
pub fn escape_character(code_point: i32) -> Result<Option<char>> {
    let refuse = || Error::invalid_argument(format!("argument `escape` is no character: {code_point}"));
    (code_point != -1).then(|| char::from_u32(code_point as u32).ok_or_else(refuse)).transpose()
}

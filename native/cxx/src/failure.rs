//! Errors on their way to C++. cxx carries only their text, so that starts with the status.

use std::fmt;

use crampon_boundary::guard;
use crampon_host::{Error, ErrorKind, Result};

/// In the order of `crampon::Status`, which starts at 1.
const KINDS: [ErrorKind; 10] = [
    ErrorKind::InvalidArgument,
    ErrorKind::Unsupported,
    ErrorKind::NotFound,
    ErrorKind::Io,
    ErrorKind::Corrupt,
    ErrorKind::MemoryLimit,
    ErrorKind::Cancelled,
    ErrorKind::Closed,
    ErrorKind::Conflict,
    ErrorKind::Internal,
];

pub(crate) struct Failure(Error);

pub(crate) type Outcome<T> = Result<T, Failure>;

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = KINDS.iter().position(|kind| *kind == self.0.kind()).unwrap_or(KINDS.len() - 1);
        write!(formatter, "{} {}", place + 1, self.0.message().replace('\0', "\\0"))
    }
}

pub(crate) fn kind_of(status: i32) -> ErrorKind {
    KINDS.into_iter().zip(1..).find(|(_, number)| *number == status).map_or(ErrorKind::Io, |(kind, _)| kind)
}

/// cxx would abort on a panic.
#[inline]
pub(crate) fn call<T>(work: impl FnOnce() -> Result<T>) -> Outcome<T> {
    guard(work).map_err(Failure)
}

pub(crate) fn text<'a>(bytes: &'a [u8], name: &str) -> Result<&'a str> {
    str::from_utf8(bytes).map_err(|_| Error::invalid_argument(format!("argument `{name}` is not UTF-8")))
}

//! The errors of the tag API.

use std::fmt;

/// The result of anything that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Each is sent under its own name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// The request breaks a rule about tags.
    BadRequest,
    /// The request has the wrong shape.
    ValidationError,
    InvalidJson,
    InvalidIdempotencyKey,
    TagInUse,
    Unauthorized,
    Forbidden,
    NoSuchCatalog,
    NoSuchTag,
    NoSuchTarget,
    NoSuchAssignment,
    NoSuchRoute,
    MethodNotAllowed,
    AlreadyExists,
    TagVersionMismatch,
    InternalServerError,
    ServiceUnavailable,
}

impl Kind {
    pub fn status(self) -> u16 {
        match self {
            Self::BadRequest
            | Self::ValidationError
            | Self::InvalidJson
            | Self::InvalidIdempotencyKey
            | Self::TagInUse => 400,
            Self::Unauthorized => 401,
            Self::Forbidden => 403,
            Self::NoSuchCatalog | Self::NoSuchTag | Self::NoSuchTarget | Self::NoSuchAssignment | Self::NoSuchRoute => {
                404
            }
            Self::MethodNotAllowed => 405,
            Self::AlreadyExists | Self::TagVersionMismatch => 409,
            Self::InternalServerError => 500,
            Self::ServiceUnavailable => 503,
        }
    }

    pub fn error(self, message: impl Into<String>) -> Error {
        Error { kind: self, message: message.into() }
    }

    pub fn fail<T>(self, message: impl Into<String>) -> Result<T> {
        Err(self.error(message))
    }
}

/// A failure, with a message for whoever caused it.
#[derive(Debug)]
pub struct Error {
    pub(crate) kind: Kind,
    pub(crate) message: String,
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<rusqlite::Error> for Error {
    fn from(cause: rusqlite::Error) -> Self {
        use rusqlite::ErrorCode::{DatabaseBusy, DatabaseLocked, DiskFull};
        let may_pass = matches!(cause.sqlite_error_code(), Some(DatabaseBusy | DatabaseLocked | DiskFull));
        (if may_pass { Kind::ServiceUnavailable } else { Kind::InternalServerError })
            .error(format!("the tag store: {cause}"))
    }
}

pub(crate) fn internal(cause: impl fmt::Display) -> Error {
    Kind::InternalServerError.error(cause.to_string())
}

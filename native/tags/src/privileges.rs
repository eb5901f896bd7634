//! What a token allows within its catalog.

use std::fmt;
use std::str::FromStr;

use crate::error::{Error, Kind};

/// A privilege, named as Polaris names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs)]
pub enum Privilege {
    TagList,
    TagRead,
    TagCreate,
    TagWrite,
    TagDrop,
    TagFullMetadata,
    TagAttach,
    TagDetach,
    CatalogReadProperties,
    NamespaceReadProperties,
    TableReadProperties,
    CatalogManageContent,
}

use Privilege::*;

const NAMES: [(Privilege, &str); 12] = [
    (TagList, "TAG_LIST"),
    (TagRead, "TAG_READ"),
    (TagCreate, "TAG_CREATE"),
    (TagWrite, "TAG_WRITE"),
    (TagDrop, "TAG_DROP"),
    (TagFullMetadata, "TAG_FULL_METADATA"),
    (TagAttach, "TAG_ATTACH"),
    (TagDetach, "TAG_DETACH"),
    (CatalogReadProperties, "CATALOG_READ_PROPERTIES"),
    (NamespaceReadProperties, "NAMESPACE_READ_PROPERTIES"),
    (TableReadProperties, "TABLE_READ_PROPERTIES"),
    (CatalogManageContent, "CATALOG_MANAGE_CONTENT"),
];

impl Privilege {
    pub(crate) fn covers(self, needed: Self) -> bool {
        self == needed
            || matches!(
                (self, needed),
                (CatalogManageContent, _)
                    | (TagFullMetadata, TagList | TagRead | TagCreate | TagWrite | TagDrop)
                    | (TagWrite, TagRead)
                    | (TagRead | TagCreate | TagWrite, TagList)
            )
    }
}

impl FromStr for Privilege {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let found = NAMES.into_iter().find(|(_, name)| name.eq_ignore_ascii_case(text.trim()));
        let unknown =
            || Kind::BadRequest.error(format!("the privileges are {}", NAMES.map(|(_, name)| name).join(", ")));
        found.map(|(privilege, _)| privilege).ok_or_else(unknown)
    }
}

impl fmt::Display for Privilege {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(NAMES[*self as usize].1)
    }
}

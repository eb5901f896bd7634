//! Reading a table that was moved after it was written.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

/// Says that the files which metadata places under one prefix are now under another.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Relocation {
    /// The prefix as metadata spells it.
    pub from: String,
    /// What replaces it.
    pub to: String,
}

/// Applies the relocation with the longest matching prefix, once. A prefix matches whole path segments only.
pub fn relocate<'a>(relocations: &[Relocation], path: &'a str) -> Cow<'a, str> {
    let matches = relocations.iter().filter_map(|Relocation { from, to }| {
        let rest = path.strip_prefix(from.as_str())?;
        let at_boundary = rest.is_empty() || rest.starts_with('/') || from.is_empty() || from.ends_with(['/', ':']);
        at_boundary.then_some((to, rest))
    });
    match matches.min_by_key(|(_, rest)| rest.len()) {
        None => path.into(),
        Some((to, rest)) if to.is_empty() || rest.is_empty() => format!("{to}{rest}").into(),
        Some((to, rest)) => {
            format!("{}/{}", to.strip_suffix('/').unwrap_or(to), rest.strip_prefix('/').unwrap_or(rest)).into()
        }
    }
}

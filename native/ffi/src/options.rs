//! Options as JSON, so that adding one changes no function's signature.

use crampon_host::{Error, Result};
use crampon_model::Relocation;
use crampon_scan::ContextOptions;
use serde::Deserialize;
use serde::de::DeserializeOwned;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case", deny_unknown_fields)]
pub(crate) struct Context {
    memory_limit: Option<u64>,
    delete_cache_bytes: Option<u64>,
}

impl From<Context> for ContextOptions {
    fn from(Context { memory_limit, delete_cache_bytes }: Context) -> Self {
        Self { memory_limit, delete_cache_bytes: delete_cache_bytes.unwrap_or(Self::default().delete_cache_bytes) }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case", deny_unknown_fields)]
pub(crate) struct Table {
    pub(crate) relocations: Vec<Relocation>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case", deny_unknown_fields)]
pub(crate) struct Plan {
    pub(crate) snapshot_id: Option<i64>,
    pub(crate) select: Vec<String>,
    pub(crate) batch_size: Option<usize>,
}

/// Parses the options of a `noun`. No text means the defaults.
pub(crate) fn parse<T: Default + DeserializeOwned>(json: &str, noun: &str) -> Result<T> {
    if json.is_empty() {
        return Ok(T::default());
    }
    serde_json::from_str(json).map_err(|cause| Error::invalid_argument(format!("{noun} options: {cause}")))
}

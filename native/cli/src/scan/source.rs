//! Turns SOURCE and the options that choose from it into a scan and its splits.

use std::path::Path;
use std::sync::Arc;

use crampon_host::{Error, ErrorKind, LocalStorage, Result, local_path};
use crampon_model::{ScanDescription, SplitDescription};
use crampon_table::{PlanOptions, Table};

use super::ScanArguments;
use crate::failure::{Failure, Outcome};

pub type Splits = Box<dyn Iterator<Item = Result<SplitDescription>> + Send>;

pub struct Source {
    pub description: ScanDescription,
    pub splits: Splits,
    pub advice: Advice,
}

impl Source {
    pub fn open(arguments: &ScanArguments) -> Outcome<Self> {
        let source = arguments.source.as_str();
        let select: Vec<_> = arguments.select.iter().flat_map(|list| split_paths(list)).collect();
        let is_folder = local_path(source)?.metadata().map_err(|cause| Failure::io(source, &cause))?.is_dir();
        if is_folder {
            // The slash keeps a folder named like a metadata file from being taken for one.
            Self::table(&format!("{}/", source.trim_end_matches('/')), select, arguments)
        } else if source.ends_with(".json") || source.ends_with(".json.gz") {
            Self::table(source, select, arguments)
        } else if arguments.snapshot.is_some() || !arguments.relocate.is_empty() {
            Err(Failure::Usage(format!("--snapshot and --relocate need a table, but {source} is a single file")))
        } else {
            let (mut description, split) = crampon_scan::describe_file(Arc::new(LocalStorage), source)?;
            if !select.is_empty() {
                description.projection = Some(description.schema.select_paths(&select)?);
            }
            Ok(Self { description, splits: Box::new(std::iter::once(Ok(split))), advice: Advice::default() })
        }
    }

    fn table(location: &str, select: Vec<String>, arguments: &ScanArguments) -> Outcome<Self> {
        let table = Table::open(Arc::new(LocalStorage), location, arguments.relocate.clone())?;
        let advice = Advice { moved: moved(&table) };
        let plan = table.plan(&PlanOptions { snapshot_id: arguments.snapshot, select });
        let plan = plan.map_err(|error| advice.explain(error))?;
        Ok(Self { description: plan.description().clone(), splits: Box::new(plan), advice })
    }
}

/// Splits at the commas that are not inside double quotes.
fn split_paths(list: &str) -> impl Iterator<Item = String> {
    let mut quoted = false;
    let is_separator = move |character| {
        quoted ^= character == '"';
        character == ',' && !quoted
    };
    list.split(is_separator).map(|path| path.trim().to_owned())
}

/// Adds what to do to the error that everyone meets first with a copied table.
#[derive(Default)]
pub struct Advice {
    /// Where the table was written and where it is, if they differ.
    moved: Option<(String, String)>,
}

impl Advice {
    pub fn explain(&self, error: Error) -> Failure {
        let out_of_reach = matches!(error.kind(), ErrorKind::NotFound | ErrorKind::Unsupported);
        match &self.moved {
            Some((old, new)) if out_of_reach && error.message().starts_with(old) => {
                Failure::Failed(format!("{error}\nIf the table has been moved, add: --relocate {old}={new}"))
            }
            _ => error.into(),
        }
    }
}

fn moved(table: &Table) -> Option<(String, String)> {
    let real = |location| local_path(location).ok()?.canonicalize().ok();
    let file = real(table.metadata_file())?;
    let folder: &Path = file.parent()?.parent()?;
    let recorded = table.recorded_location();
    let differs = !recorded.is_empty() && real(recorded).as_deref() != Some(folder);
    differs.then(|| (recorded.to_owned(), folder.display().to_string()))
}

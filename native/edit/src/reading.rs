//! Reads the version that a change is based on, and checks later that what it read still holds.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use arrow_array::RecordBatch;
use crampon_host::{Cancellation, Result, Storage};
use crampon_model::{Field, Predicate, ScanDescription, Schema, SplitDescription};
use crampon_scan::{Context, Scan};
use crampon_table::commit::Draft;
use crampon_table::{PlanOptions, PlannedFile};

use crate::editor::conflict;

/// The files of one version that may hold rows which pass a filter.
pub(crate) struct Reading {
    pub files: Vec<PlannedFile>,
    pub context: Context,
    description: ScanDescription,
    version: String,
    format_version: u8,
}

impl Reading {
    pub fn plan(draft: &Draft, filter: Option<Predicate>) -> Result<Self> {
        let mut plan = draft.table().plan(&PlanOptions { filter, ..PlanOptions::default() })?;
        Ok(Self {
            files: std::iter::from_fn(|| plan.next_file().transpose()).collect::<Result<_>>()?,
            context: Context::default(),
            description: plan.description().clone(),
            version: draft.table().metadata_file().to_owned(),
            format_version: draft.table().format_version(),
        })
    }

    pub fn scan(&self, columns: Vec<Field>) -> Result<Scan> {
        Scan::new(ScanDescription { projection: Some(Schema::new(columns)), ..self.description.clone() })
    }

    pub fn read(
        &self,
        scan: &Scan,
        storage: Arc<dyn Storage>,
        split: &SplitDescription,
        mut visit: impl FnMut(RecordBatch) -> Result<()>,
    ) -> Result<()> {
        let mut reader = scan.open(&self.context, storage, split, Cancellation::new())?;
        std::iter::from_fn(|| reader.next_batch().transpose()).try_for_each(|batch| visit(batch?))
    }

    /// The same plan of a later version, if `draft` is one. It is a conflict if the files in `touched` have been
    /// removed, or rows in them deleted.
    pub fn check_touched(&self, draft: &Draft, touched: &HashSet<&str>) -> Result<Option<Self>> {
        if draft.table().metadata_file() == self.version {
            return Ok(None);
        }
        if draft.table().format_version() != self.format_version || *draft.schema()? != self.description.schema {
            return Err(conflict("another commit changed the table's schema or format version".into()));
        }
        let later = Self::plan(draft, self.description.filter.clone())?;
        let now: HashMap<_, _> = later.files.iter().map(|file| (file.split.path.as_str(), &file.split)).collect();
        let essence =
            |split: &SplitDescription| (split.deletes.iter().cloned().collect::<HashSet<_>>(), split.first_row_id);
        for PlannedFile { split, .. } in self.files.iter().filter(|file| touched.contains(file.split.path.as_str())) {
            if now.get(split.path.as_str()).map(|now| essence(now)) != Some(essence(split)) {
                return Err(conflict(format!("another commit changed the rows in {}", split.path)));
            }
        }
        Ok(Some(later))
    }

    /// It is a conflict if `later` has a file that was not read.
    pub fn check_nothing_new(&self, later: &Self) -> Result<()> {
        let known: HashSet<_> = self.files.iter().map(|file| &file.split.path).collect();
        match later.files.iter().find(|file| !known.contains(&file.split.path)) {
            Some(new) => Err(conflict(format!("another commit added rows that may match, in {}", new.split.path))),
            None => Ok(()),
        }
    }
}

//! Presents a format that can only be read from front to back as one group of rows with no statistics.

use std::ops::Range;

use crampon_host::Result;

use super::{Batch, DataFile, Decoder, FileField, FormatFile, Group, Leaves, Request};

type Open = Box<dyn Fn() -> Result<Box<dyn FormatFile>> + Send>;

pub(super) struct Sequential {
    /// A filter that is tightened can need more columns, for which the file is opened again.
    open: Open,
    fields: Vec<FileField>,
    unused: Option<Box<dyn FormatFile>>,
    decoding: Option<(Request, Box<dyn Decoder>)>,
    has_advanced: bool,
}

impl Sequential {
    pub fn new(open: Open) -> Result<Self> {
        let file = open()?;
        Ok(Self { open, fields: file.fields().to_vec(), unused: Some(file), decoding: None, has_advanced: false })
    }

    fn decode(&mut self, request: Request) -> Result<u64> {
        let file = self.unused.take().map_or_else(&self.open, Ok)?;
        let decoder = file.decode(request.clone())?;
        let rows = decoder.row_count();
        (self.decoding, self.has_advanced) = (Some((request, decoder)), false);
        Ok(rows)
    }
}

impl DataFile for Sequential {
    fn fields(&self) -> &[FileField] {
        &self.fields
    }

    fn groups(&mut self, request: Request) -> Result<Vec<Group>> {
        Ok(vec![Group { index: 0, positions: 0..u64::MAX, rows: self.decode(request)? }])
    }

    fn start(&mut self, _group: &Group, leaves: &Leaves, _runs: &[Range<u64>]) -> Result<u64> {
        let stale = self.decoding.take_if(|(request, _)| self.has_advanced || request.leaves != *leaves);
        if let Some(request) = stale.map(|(request, _)| request) {
            self.decode(Request { leaves: leaves.clone(), ..request })?;
        }
        Ok(0)
    }

    fn next_batch(&mut self) -> Result<Option<Batch>> {
        let Some((_, decoder)) = &mut self.decoding else { return Ok(None) };
        self.has_advanced = true;
        Ok(decoder.next_batch()?.map(|decoded| Batch { columns: decoded.columns, runs: vec![decoded.positions] }))
    }
}

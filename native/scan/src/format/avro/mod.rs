//! Avro, decoded straight into Arrow buffers. Fields that are not wanted are stepped over.

mod blocks;
mod column;
mod cursor;
mod schema;

use crampon_avro::{Codec, Schema};
use crampon_host::{Error, InputFile, Reservation, Result};

use self::blocks::Blocks;
use self::column::Column;
use self::cursor::Cursor;
use super::{Decoded, Decoder, FileField, FormatFile, Request};

/// A batch ends early once decoding it has cost this much, so that wide rows cannot overflow its offsets.
const FULL_BATCH_BYTES: usize = 32 << 20;

pub(super) struct AvroFile {
    blocks: Blocks,
    codec: Codec,
    schema: Schema,
    root: FileField,
}

impl AvroFile {
    /// `size` is what the manifest says.
    pub fn open(input: InputFile, size: Option<u64>) -> Result<Self> {
        let path = input.path().to_owned();
        // With no footer, nothing else shows that a file was cut between two blocks.
        if let Some(size) = size.filter(|size| *size > input.length()) {
            let cause = format_args!("it has {} of the {size} bytes that it should; is it truncated?", input.length());
            return Err(damaged(cause).within(path));
        }
        let (blocks, codec, mut schema) = Blocks::open(input)?;
        let root = schema::describe_root(&mut schema).map_err(|error| error.within(path))?;
        Ok(Self { blocks, codec, schema, root })
    }
}

impl FormatFile for AvroFile {
    fn fields(&self) -> &[FileField] {
        &self.root.children
    }

    fn decode(self: Box<Self>, request: Request) -> Result<Box<dyn Decoder>> {
        let Self { mut blocks, codec, schema, root } = *self;
        let root = Column::new(schema, &root, &request.leaves).map_err(|error| error.within(blocks.input().path()))?;
        let position = blocks.select(request.bytes, request.needs_positions)?;
        Ok(Box::new(AvroDecoder {
            row_count: blocks.estimate_rows()?,
            memory: blocks.input().host().budget.reserve(0)?,
            batch_size: request.batch_size,
            records: Vec::new(),
            records_read: 0,
            rows_left: 0,
            blocks,
            codec,
            root,
            position,
        }))
    }
}

struct AvroDecoder {
    blocks: Blocks,
    codec: Codec,
    root: Column,
    batch_size: usize,
    row_count: u64,
    /// That of the next row.
    position: u64,
    /// The current block, decompressed.
    records: Vec<u8>,
    records_read: usize,
    rows_left: usize,
    memory: Reservation,
}

impl AvroDecoder {
    fn named(&self, error: Error) -> Error {
        error.within(self.blocks.input().path())
    }

    /// Whether there was another block.
    fn next_block(&mut self) -> Result<bool> {
        let Some((rows, data)) = self.blocks.next()? else { return Ok(false) };
        (self.codec.decompress(&data, &mut self.records))
            .and_then(|()| self.memory.resize(self.records.capacity() as u64))
            .map_err(|error| self.named(error))?;
        (self.rows_left, self.records_read) = (rows, 0);
        Ok(true)
    }

    /// Decodes at most `wanted` rows of the current block, adding their cost to `spent`.
    fn read_rows(&mut self, wanted: usize, spent: &mut usize) -> Result<usize> {
        let mut cursor = Cursor::new(&self.records[self.records_read..], *spent, &self.blocks.input().host().budget)?;
        let mut rows = 0;
        while rows < wanted.min(self.rows_left) && cursor.spent < FULL_BATCH_BYTES {
            self.root.read(&mut cursor).ok_or_else(|| cursor.failure())?;
            rows += 1;
        }
        self.rows_left -= rows;
        self.records_read = self.records.len() - cursor.input.0.len();
        *spent = cursor.spent;
        if self.rows_left == 0 && !cursor.input.0.is_empty() {
            return Err(damaged("a block holds more rows than it declares"));
        }
        Ok(rows)
    }
}

impl Decoder for AvroDecoder {
    fn row_count(&self) -> u64 {
        self.row_count
    }

    fn next_batch(&mut self) -> Result<Option<Decoded>> {
        let (mut rows, mut spent) = (0, 0);
        while rows < self.batch_size && spent < FULL_BATCH_BYTES && (self.rows_left > 0 || self.next_block()?) {
            rows += self.read_rows(self.batch_size - rows, &mut spent).map_err(|error| self.named(error))?;
        }
        if rows == 0 {
            return Ok(None);
        }
        let columns = self.root.finish_members().map_err(|cause| self.named(damaged(cause)))?;
        let positions = self.position..self.position + rows as u64;
        self.position = positions.end;
        Ok(Some(Decoded { columns, positions }))
    }
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::corrupt(format!("the Avro file is damaged: {cause}"))
}

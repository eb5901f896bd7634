//! The `jsonl` and `csv` formats. Each thread spells its own batch, and takes the lock only to write it.

use std::io::{self, Write};
use std::sync::Mutex;

use arrow_array::RecordBatch;
use crampon_model::Field;

use super::values::{self, Column};
use super::{Sink, Writer, lock};

pub struct Lines {
    fields: Vec<Field>,
    spell: fn(&[Column<'_>], usize, &mut Vec<u8>) -> io::Result<()>,
    writer: Mutex<Writer>,
}

impl Lines {
    pub fn jsonl(fields: Vec<Field>, writer: Writer) -> Self {
        Self { fields, spell: values::write_object, writer: Mutex::new(writer) }
    }

    pub fn csv(fields: Vec<Field>, mut writer: Writer) -> io::Result<Self> {
        let mut header = Vec::new();
        values::separated(&fields, &mut header, |field, header| {
            let start = header.len();
            header.extend(field.name.as_bytes());
            quote_if_needed(header, start);
            Ok(())
        })?;
        header.push(b'\n');
        writer.write_all(&header)?;
        Ok(Self { fields, spell: write_csv_row, writer: Mutex::new(writer) })
    }
}

impl Sink for Lines {
    fn write(&self, batch: &RecordBatch) -> io::Result<()> {
        let columns = Column::all(&self.fields, batch.columns())?;
        let mut text = Vec::new();
        for row in 0..batch.num_rows() {
            (self.spell)(&columns, row, &mut text)?;
            text.push(b'\n');
        }
        lock(&self.writer)?.write_all(&text)
    }

    fn finish(&self) -> io::Result<()> {
        lock(&self.writer)?.flush()
    }
}

fn write_csv_row(columns: &[Column<'_>], row: usize, text: &mut Vec<u8>) -> io::Result<()> {
    values::separated(columns, text, |column, text| {
        if !column.is_null(row) {
            let start = text.len();
            column.write_plain(row, text)?;
            quote_if_needed(text, start);
        }
        Ok(())
    })
}

/// Quotes the cell that begins at `start`. An empty one is quoted too, which sets it apart from a null.
fn quote_if_needed(text: &mut Vec<u8>, start: usize) {
    if text.len() == start || text[start..].iter().any(|byte| matches!(byte, b',' | b'"' | b'\n' | b'\r')) {
        let cell = text.split_off(start);
        text.push(b'"');
        for byte in cell {
            text.extend(std::iter::repeat_n(byte, if byte == b'"' { 2 } else { 1 }));
        }
        text.push(b'"');
    }
}

//! The `table` format: aligned columns for a person to read.

use std::io::{self, Write};
use std::sync::Mutex;

use arrow_array::RecordBatch;
use crampon_model::{Field, Type};
use unicode_width::UnicodeWidthStr;

use super::values::Column;
use super::{Sink, Writer, lock};

/// Widths come from the first rows alone, so that output starts early and memory stays bounded.
const MEASURED_ROWS: usize = 1000;
/// One long value should not push every row apart. It is still printed whole.
const WIDEST_COLUMN: usize = 60;

pub struct Table {
    fields: Vec<Field>,
    state: Mutex<State>,
}

struct State {
    writer: Writer,
    held: Vec<Vec<String>>,
    /// Known once the header has been printed.
    widths: Option<Vec<usize>>,
}

impl Table {
    pub fn new(fields: Vec<Field>, writer: Writer) -> Self {
        Self { fields, state: Mutex::new(State { writer, held: Vec::new(), widths: None }) }
    }

    fn print_held(&self, State { writer, held, widths }: &mut State) -> io::Result<()> {
        if widths.is_none() {
            let header: Vec<_> = self.fields.iter().map(|field| printable(&field.name)).collect();
            let widest = |column: usize| held.iter().map(|row| row[column].width().min(WIDEST_COLUMN)).max();
            let measured =
                header.iter().enumerate().map(|(column, name)| name.width().max(widest(column).unwrap_or(0)));
            let rule = widths.insert(measured.collect()).iter().map(|width| "-".repeat(*width)).collect();
            held.splice(..0, [header, rule]);
        }
        for row in held.drain(..) {
            let mut line = String::new();
            let mut gap = 0;
            for ((cell, width), field) in row.iter().zip(widths.iter().flatten()).zip(&self.fields) {
                let padding = width.saturating_sub(cell.width());
                let before = if is_number(&field.field_type) { padding } else { 0 };
                line.extend(std::iter::repeat_n(' ', gap + before));
                line.push_str(cell);
                gap = padding - before + 2;
            }
            writeln!(writer, "{line}")?;
        }
        Ok(())
    }
}

impl Sink for Table {
    fn write(&self, batch: &RecordBatch) -> io::Result<()> {
        let columns = Column::all(&self.fields, batch.columns())?;
        let mut state = lock(&self.state)?;
        for row in 0..batch.num_rows() {
            state.held.push(columns.iter().map(|column| cell(column, row)).collect::<io::Result<_>>()?);
            if state.held.len() == MEASURED_ROWS {
                self.print_held(&mut state)?;
            }
        }
        Ok(())
    }

    fn finish(&self) -> io::Result<()> {
        let mut state = lock(&self.state)?;
        self.print_held(&mut state)?;
        state.writer.flush()
    }
}

fn cell(column: &Column<'_>, row: usize) -> io::Result<String> {
    if column.is_null(row) {
        return Ok("NULL".into());
    }
    let mut text = Vec::new();
    column.write_plain(row, &mut text)?;
    Ok(printable(&String::from_utf8_lossy(&text)))
}

/// Escapes control characters, which would break the layout or give orders to the terminal.
fn printable(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() {
            escaped.extend(character.escape_default());
        } else {
            escaped.push(character);
        }
    }
    escaped
}

fn is_number(column_type: &Type) -> bool {
    matches!(column_type, Type::Int | Type::Long | Type::Float | Type::Double | Type::Decimal { .. })
}

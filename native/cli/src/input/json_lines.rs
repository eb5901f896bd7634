//! JSON Lines: an object on each line that is not blank.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader};
use std::path::Path;

use crampon_host::{Error, Result};
use crampon_model::Field;

use super::Write;
use super::inference::Shape;
use super::json::{self, Members};
use super::text::{self, Rows};

/// Passes `take` what `parse` makes of each line, and the line's length.
fn each_line<T>(
    path: &Path,
    mut parse: impl FnMut(&str) -> Result<T>,
    mut take: impl FnMut(T, usize) -> Result<()>,
) -> Result<()> {
    for (index, line) in BufReader::new(text::open(path)?).split(b'\n').enumerate() {
        let line = line.map_err(|cause| Error::io(path.display(), &cause))?;
        if !line.trim_ascii().is_empty() {
            let parsed = text::utf8(line.trim_ascii()).and_then(&mut parse);
            take(parsed.map_err(|error| error.within(format_args!("line {}", index + 1)))?, line.len())?;
        }
    }
    Ok(())
}

pub fn columns(path: &Path) -> Result<Vec<Field>> {
    let mut shape = Shape::Struct(Vec::new());
    each_line(
        path,
        |line| json::parse::<Members>(line).and_then(|_| shape.add(json::shape(line, 0)?)),
        |(), _| Ok(()),
    )?;
    Ok(shape.into_type().children().into())
}

pub fn names(path: &Path) -> Result<BTreeSet<String>> {
    let mut names = BTreeSet::new();
    each_line(
        path,
        |line| json::parse::<Members>(line).map(|members| names.extend(members.0.into_iter().map(|(name, _)| name))),
        |(), _| Ok(()),
    )?;
    Ok(names)
}

pub fn read(path: &Path, columns: &[Field], write: Write<'_>) -> Result<()> {
    let mut rows = Rows::new(columns.into(), write)?;
    each_line(path, |line| json::members(line, columns), |row, bytes| rows.push(row, bytes))?;
    rows.flush()
}

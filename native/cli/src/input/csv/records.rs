//! The header and the rows of a CSV file, with the place of whatever is wrong.

use std::io::{BufReader, Read};
use std::path::Path;

use crampon_host::{Error, Result};
use csv::{ByteRecord, Reader, ReaderBuilder};

use crate::input::text;

const DELIMITERS: [u8; 4] = *b",;\t|";
/// The `csv` crate takes the end of the file for a closing quote. This last row then goes missing, which shows it.
const END: &[u8] = b"\n\0";
const SAMPLE_ROWS: usize = 100;

pub struct Records<'a> {
    path: &'a Path,
    reader: Reader<Box<dyn Read>>,
    record: ByteRecord,
    pub delimiter: u8,
    /// Empty for a column that has no name, as a trailing delimiter makes.
    pub names: Vec<String>,
    /// Whether the header has a space after each delimiter, which then belongs to no cell.
    is_spaced: bool,
}

impl<'a> Records<'a> {
    pub fn open(path: &'a Path, delimiter: Option<u8>) -> Result<Self> {
        Self::with_delimiter(path, delimiter.map_or_else(|| detect(path), Ok)?)
    }

    fn with_delimiter(path: &'a Path, delimiter: u8) -> Result<Self> {
        let bytes: Box<dyn Read> = Box::new(text::open(path)?.chain(END));
        let reader = ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(bytes);
        let mut records =
            Self { path, reader, record: ByteRecord::new(), delimiter, names: Vec::new(), is_spaced: false };
        let has_header = records.advance()? && (!records.record[0].starts_with(b"sep=") || records.advance()?);
        if !has_header {
            return Err(Error::invalid_argument("the file is empty; CSV needs a header"));
        }
        records.is_spaced = records.record.iter().skip(1).all(|name| name.is_empty() || name.starts_with(b" "));
        records.names = (0..records.record.len())
            .map(|column| Ok(records.cell(column)?.trim().to_owned()))
            .collect::<Result<_>>()?;
        Ok(records)
    }

    /// Moves to the next row that has anything in it.
    fn advance(&mut self) -> Result<bool> {
        loop {
            let has_record =
                self.reader.read_byte_record(&mut self.record).map_err(|cause| Error::corrupt(cause.to_string()))?;
            let last = self.record.len().saturating_sub(1);
            if !has_record || (last == 0 && self.record[0] == END[1..]) {
                return Ok(false);
            } else if self.record[last].ends_with(END) {
                return Err(self.locate(last, Error::invalid_argument("a quote is never closed")));
            } else if !self.record.as_slice().trim_ascii().is_empty() {
                return Ok(true);
            }
        }
    }

    /// Moves to the next row, which has a cell for each name.
    pub fn next_row(&mut self) -> Result<bool> {
        if !self.advance()? {
            return Ok(false);
        }
        let needed = self.names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        let is_stray = |column: &usize| {
            self.names.get(*column).is_none_or(String::is_empty) && !self.record[*column].trim_ascii().is_empty()
        };
        let wrong = (0..self.record.len()).find(is_stray).or((self.record.len() < needed).then_some(self.record.len()));
        let Some(column) = wrong else { return Ok(true) };
        let cause = match self.names.get(column) {
            Some(_) if column < self.record.len() => "the header has no name for this column".to_owned(),
            _ => format!("the row has {} cells, but the header has {needed}", self.record.len()),
        };
        Err(self.locate(column, Error::invalid_argument(cause)))
    }

    pub fn cell(&self, column: usize) -> Result<&str> {
        let cell = &self.record[column];
        let text = match cell.strip_prefix(b" ").filter(|_| self.is_spaced && column > 0) {
            Some([b'"', ..]) => Err(Error::invalid_argument("remove the space before the quote")),
            rest => text::utf8(rest.unwrap_or(cell)),
        };
        text.map_err(|error| self.locate(column, error))
    }

    pub fn row_bytes(&self) -> usize {
        self.record.as_slice().len()
    }

    /// Puts the line and the column in front of an error about the current row.
    pub fn locate(&self, column: usize, error: Error) -> Error {
        let name = self.names.get(column).filter(|name| !name.is_empty()).map(|name| format!(" ({name})"));
        error.within(format_args!(
            "line {}, column {}{}",
            self.line().unwrap_or(0),
            column + 1,
            name.unwrap_or_default()
        ))
    }

    /// Counted afresh, because the crate's own count is off after blank lines and with other line ends than LF.
    fn line(&self) -> Option<usize> {
        let start = self.record.position()?.byte() as usize;
        let bytes = BufReader::new(text::open(self.path).ok()?).bytes().map_while(Result::ok).enumerate();
        let (mut line, mut previous) = (1, 0);
        for (_, byte) in bytes.take_while(|(place, byte)| *place < start || b"\r\n".contains(byte)) {
            line += usize::from(byte == b'\r' || (byte == b'\n' && previous != b'\r'));
            previous = byte;
        }
        Some(line)
    }
}

/// The one that divides the header; of several, the one that divides the first rows alike.
fn detect(path: &Path) -> Result<u8> {
    let opened = DELIMITERS.into_iter().filter_map(|delimiter| Records::with_delimiter(path, delimiter).ok());
    let mut candidates: Vec<_> = opened.filter(|records| records.names.len() > 1).collect();
    let spelled: Vec<_> = candidates.iter().map(|records| char::from(records.delimiter)).collect();
    if candidates.len() > 1 {
        candidates.retain_mut(|records| (0..SAMPLE_ROWS).all(|_| records.next_row().is_ok()));
    }
    match &candidates[..] {
        [only] => Ok(only.delimiter),
        [] if spelled.is_empty() => Ok(b','),
        _ => Err(Error::invalid_argument(format!(
            "line 1: any of {spelled:?} could separate the columns; choose with --delimiter"
        ))),
    }
}

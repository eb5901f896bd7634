//! The files that rows are written from. Their format is known by content.

mod columnar;
mod csv;
mod inference;
mod json;
mod json_lines;
mod text;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use arrow_array::RecordBatch;
use clap::Args;
use crampon_host::{Error, Result};
use crampon_model::{Field, find_by_name};
use tempfile::NamedTempFile;

type Write<'a> = &'a mut dyn FnMut(&RecordBatch) -> Result<()>;

#[derive(Args, Clone, Copy)]
pub struct InputArguments {
    /// What separates the cells of CSV, or "tab" [default: whichever of , ; | and tab does]
    #[arg(long, value_name = "CHARACTER", value_parser = parse_delimiter)]
    delimiter: Option<u8>,
    /// Numbers in CSV have a comma before their fraction, so that 1,234 is less than 2
    #[arg(long)]
    decimal_comma: bool,
}

fn parse_delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        [byte] if !b"\"\r\n".contains(byte) => Ok(*byte),
        _ => Err("expected one ASCII character that is no quote or line end"),
    }
}

#[derive(Clone, Copy)]
enum Format {
    /// What `crampon scan` reads.
    Scanned,
    Arrow,
    Csv,
    JsonLines,
}

pub struct Input {
    name: String,
    path: PathBuf,
    format: Format,
    arguments: InputArguments,
    /// A pipe is copied first, because every format is read more than once or from its end.
    _copy: Option<NamedTempFile>,
}

impl Input {
    pub fn open(path: &str, arguments: &InputArguments) -> Result<Self> {
        let name = if path == "-" { "standard input" } else { path };
        let open = || -> io::Result<_> {
            let copy = match path {
                "-" => Some(copy(io::stdin())?),
                _ if Path::new(path).metadata()?.is_file() => None,
                _ => Some(copy(File::open(path)?)?),
            };
            let path = copy.as_ref().map_or(Path::new(path), NamedTempFile::path).to_owned();
            Ok((format_of(&path)?, path, copy))
        };
        let (format, path, _copy) = open().map_err(|cause| Error::io(name, &cause))?;
        Ok(Self { name: name.to_owned(), path, format, arguments: *arguments, _copy })
    }

    /// Its columns, with the types that it declares or that its values show.
    pub fn columns(&self) -> Result<Vec<Field>> {
        self.naming_itself(|| match self.format {
            Format::Scanned => columnar::scanned_columns(&self.path),
            Format::Arrow => columnar::arrow_columns(&self.path),
            Format::Csv => csv::columns(&self.path, self.arguments),
            Format::JsonLines => json_lines::columns(&self.path),
        })
    }

    /// Those of a table's columns that it has.
    pub fn present(&self, table: &[Field]) -> Result<Vec<Field>> {
        let Format::JsonLines = self.format else { return Ok(table.into()) };
        let names = self.naming_itself(|| json_lines::names(&self.path))?;
        // A name that the table lacks is reported with its line when the rows are read.
        let places: Vec<_> = names.iter().filter_map(|name| find_by_name(table, name).ok()).collect();
        Ok(table
            .iter()
            .enumerate()
            .filter(|(place, _)| places.contains(place))
            .map(|(_, field)| field.clone())
            .collect())
    }

    /// Reads its rows. Text is parsed by the types of `columns`.
    pub fn read(&self, columns: &[Field], write: Write<'_>) -> Result<()> {
        self.naming_itself(|| match self.format {
            Format::Scanned => columnar::read_scanned(&self.path, write),
            Format::Arrow => columnar::read_arrow(&self.path, write),
            Format::Csv => csv::read(&self.path, self.arguments, columns, write),
            Format::JsonLines => json_lines::read(&self.path, columns, write),
        })
    }

    fn naming_itself<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        work().map_err(|error| {
            let message =
                error.message().strip_prefix(&format!("{}: ", self.path.display())).unwrap_or(error.message());
            Error::new(error.kind(), message).within(&self.name)
        })
    }
}

fn copy(mut pipe: impl Read) -> io::Result<NamedTempFile> {
    let mut file = NamedTempFile::new()?;
    io::copy(&mut pipe, &mut file).map(|_| file)
}

fn format_of(path: &Path) -> io::Result<Format> {
    let (mut start, mut text) = (Vec::new(), Vec::new());
    File::open(path)?.take(256).read_to_end(&mut start)?;
    text::decoded(&start[..]).read_to_end(&mut text)?;
    let is_binary = start.iter().any(|byte| *byte < b'\t');
    let refuse =
        |what| Err(io::Error::other(format!("it is {what}, not Parquet, ORC, Avro, Arrow, CSV or JSON Lines")));
    match (&start[..], text.trim_ascii_start()) {
        ([b'P', b'A', b'R', b'1' | b'E', ..] | [b'O', b'R', b'C', ..] | [b'O', b'b', b'j', 1, ..], _) if is_binary => {
            Ok(Format::Scanned)
        }
        ([b'A', b'R', b'R', b'O', b'W', b'1', 0, ..] | [0xff, 0xff, 0xff, 0xff, ..], _) => Ok(Format::Arrow),
        ([b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..], _) => refuse("a spreadsheet or an archive"),
        ([0x1f, 0x8b, ..] | [0x28, 0xb5, 0x2f, 0xfd, ..], _) => refuse("compressed"),
        _ if text.contains(&0) => refuse("binary, or UTF-16 with no byte order mark"),
        (_, [b'[', rest @ ..]) if rest.trim_ascii_start().starts_with(b"{") => refuse("one JSON array"),
        (_, [b'{', ..]) => Ok(Format::JsonLines),
        _ if path.extension().is_some_and(|extension| extension == "jsonl" || extension == "ndjson") => {
            Ok(Format::JsonLines)
        }
        _ => Ok(Format::Csv),
    }
}

//! `crampon scan`: prints the rows of a table or a file.

mod output;
mod source;
mod workers;

use std::num::{NonZeroUsize, ParseIntError};
use std::path::PathBuf;

use clap::Args;
use crampon_model::Relocation;
use crampon_scan::Scan;

use self::output::{Destination, Format};
use self::source::Source;
use crate::failure::Outcome;

#[derive(Args)]
pub struct ScanArguments {
    /// A table folder, a metadata file or a Parquet file
    source: String,
    /// The columns to read, such as id,address.city [default: all]
    #[arg(long, value_name = "PATH,...")]
    select: Vec<String>,
    /// Read this snapshot, with the schema that it was written under
    #[arg(long, value_name = "ID", allow_negative_numbers = true, value_parser = parse_snapshot_id)]
    snapshot: Option<i64>,
    /// Stop after this many rows
    #[arg(long, value_name = "N")]
    limit: Option<u64>,
    /// Look under NEW for the files that the table places under OLD; may be repeated
    #[arg(long, value_name = "OLD=NEW", value_parser = parse_relocation)]
    relocate: Vec<Relocation>,
    /// Read this many files at once [default: one per core, but 1 with --limit or the table format]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// How to write the rows [default: by the extension of --output, else table]
    #[arg(long)]
    format: Option<Format>,
    /// Write to this file, which is replaced only if the scan succeeds
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(arguments: &ScanArguments) -> Outcome {
    let format = arguments.format.or_else(|| Format::of_file(arguments.output.as_deref()?)).unwrap_or(Format::Table);
    // Someone who looks at a table expects the same rows in the same order each time.
    let for_a_person = format == Format::Table || arguments.limit.is_some();
    let cores = || std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
    let threads = arguments.threads.map_or_else(|| if for_a_person { 1 } else { cores() }, usize::from);

    let Source { description, splits, advice } = Source::open(arguments)?;
    let scan = Scan::new(description)?;
    let destination = Destination::open(arguments.output.as_deref(), format)?;
    let failed_write = |cause| destination.failure(&cause);
    let sink = destination.writer().and_then(|writer| format.sink(&scan, writer)).map_err(failed_write)?;
    let write = |batch: &_| sink.write(batch).map_err(failed_write);
    workers::Job { scan: &scan, limit: arguments.limit, advice: &advice, write: &write }.run(splits, threads)?;
    sink.finish().map_err(failed_write)?;
    destination.commit()
}

/// Takes an id as the metadata spells it, which may be as an unsigned number.
fn parse_snapshot_id(text: &str) -> Result<i64, ParseIntError> {
    text.parse().or_else(|error| text.parse().map(u64::cast_signed).map_err(|_| error))
}

fn parse_relocation(text: &str) -> Result<Relocation, &'static str> {
    match text.split_once('=') {
        Some((from, to)) if !from.is_empty() => Ok(Relocation { from: from.to_owned(), to: to.to_owned() }),
        _ => Err("expected OLD=NEW, such as s3://bucket/orders=/data/orders"),
    }
}

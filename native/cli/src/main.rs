//! The `crampon` command.

mod collation;
mod failure;
mod inspect;
mod scan;
mod source;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::failure::Outcome;

/// Reads Iceberg tables and collates text.
#[derive(Parser)]
#[command(name = "crampon", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Print the rows of an Iceberg table, with its deletes applied, or of a single file
    Scan(scan::ScanArguments),
    /// Describe a table or a file: its schema, snapshots or data files
    Inspect(inspect::InspectArguments),
    /// Sort lines of text by a collation
    Sort(collation::SortArguments),
    /// Print the sort key of each line, in hexadecimal
    Key(collation::TextArguments),
    /// List the collations
    Collations,
}

fn run(command: Command) -> Outcome {
    match command {
        Command::Scan(arguments) => scan::run(&arguments),
        Command::Inspect(arguments) => inspect::run(&arguments),
        Command::Sort(arguments) => collation::sort(&arguments),
        Command::Key(arguments) => collation::key(&arguments),
        Command::Collations => collation::list(),
    }
}

fn main() -> ExitCode {
    failure::report(run(Arguments::parse().command))
}

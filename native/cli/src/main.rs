//! The `crampon` command.

mod failure;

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
enum Command {}

fn run(command: Command) -> Outcome {
    match command {}
}

fn main() -> ExitCode {
    failure::report(run(Arguments::parse().command))
}

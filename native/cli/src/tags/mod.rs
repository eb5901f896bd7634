//! `crampon tags`.

mod client;
mod operator;
mod requests;

use std::fmt::Display;
use std::io::{self, Write};

use clap::Subcommand;

use crate::failure::{Failure, Outcome};

#[derive(Subcommand)]
pub enum TagsCommand {
    #[command(flatten)]
    Operator(operator::OperatorCommand),
    #[command(flatten)]
    Request(requests::RequestCommand),
}

pub fn run(command: TagsCommand) -> Outcome {
    match command {
        TagsCommand::Operator(command) => operator::run(command),
        TagsCommand::Request(command) => requests::run(command),
    }
}

fn print(line: impl Display) -> Outcome {
    writeln!(io::stdout(), "{line}").map_err(|cause| Failure::io("standard output", &cause))
}

impl From<crampon_tags::Error> for Failure {
    fn from(error: crampon_tags::Error) -> Self {
        Self::Failed(error.to_string())
    }
}

//! The commands that change a table.

mod create;
mod maintenance;
mod rows;

use std::io::{self, Write};
use std::sync::Arc;

use clap::Args;
use crampon_edit::{Editor, FolderCatalog, RowCounts};
use indicatif::HumanCount;

pub use self::create::{CreateArguments, create};
pub use self::maintenance::{CompactArguments, ExpireArguments, compact, expire};
pub use self::rows::{
    DeleteArguments, InsertArguments, MergeArguments, UpdateArguments, delete, insert, merge, update,
};
use crate::failure::Outcome;

#[derive(Args)]
struct TableArgument {
    /// The table's folder
    table: String,
}

impl TableArgument {
    fn editor(&self) -> Outcome<Editor> {
        Ok(Editor::new(Arc::new(FolderCatalog::new(&self.table)?)))
    }
}

#[derive(Args)]
pub struct AlterArguments {
    #[command(flatten)]
    table: TableArgument,
    /// In Trino's syntax, such as "ADD COLUMN address.floor integer, RENAME COLUMN items.element.qty TO quantity"
    #[arg(value_name = "ACTION, ...")]
    actions: String,
}

pub fn alter(arguments: &AlterArguments) -> Outcome {
    let actions = crampon_sql::parse_alterations(&arguments.actions)?;
    match arguments.table.editor()?.alter(&actions, None)? {
        Some(id) => say(&format!("The table now has schema {id}.")),
        None => say("The schema is unchanged."),
    }
}

/// The change is committed by now, so a failure to tell of it must not make a script repeat it.
fn say(line: &str) -> Outcome {
    let _ = writeln!(io::stdout(), "{line}");
    Ok(())
}

fn count(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", HumanCount(number), if number == 1 { "" } else { "s" })
}

fn report(what: &str, counts: RowCounts) -> Outcome {
    say(&counts.snapshot_id.map_or_else(|| format!("{what}."), |id| format!("{what} in snapshot {id}.")))
}

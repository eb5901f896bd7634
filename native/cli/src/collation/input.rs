//! Reads lines of text, keeping each exactly as it was.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use crate::failure::{Failure, Outcome};

pub const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

/// One line, with its ending if it has one.
#[derive(Clone, Copy)]
pub struct Line<'a>(pub &'a [u8]);

impl<'a> Line<'a> {
    /// What is collated: the line without its ending.
    pub fn text(self) -> &'a [u8] {
        self.0.strip_suffix(b"\r\n").or(self.0.strip_suffix(b"\n")).unwrap_or(self.0)
    }

    pub fn ending(self) -> &'a [u8] {
        &self.0[self.text().len()..]
    }
}

/// Passes each line of `files`, or of standard input, to `take`. Tells whether the first file had a byte order mark.
pub fn read_lines(files: &[PathBuf], mut take: impl FnMut(Line<'_>) -> Outcome) -> Outcome<bool> {
    let standard_input = [PathBuf::from("-")];
    let mut first_is_marked = None;
    for path in if files.is_empty() { &standard_input } else { files } {
        let is_marked = if path == Path::new("-") {
            read_file("standard input", io::stdin().lock(), &mut take)?
        } else {
            let name = path.display().to_string();
            read_file(&name, BufReader::new(File::open(path).map_err(|cause| Failure::io(&name, &cause))?), &mut take)?
        };
        first_is_marked.get_or_insert(is_marked);
    }
    Ok(first_is_marked.unwrap_or_default())
}

fn read_file(name: &str, mut file: impl BufRead, take: &mut impl FnMut(Line<'_>) -> Outcome) -> Outcome<bool> {
    let mut read = |line: &mut Vec<u8>| {
        line.clear();
        file.read_until(b'\n', line).map_err(|cause| Failure::io(name, &cause))
    };
    let mut line = Vec::new();
    read(&mut line)?;
    if line.starts_with(b"\xFF\xFE") || line.starts_with(b"\xFE\xFF") {
        return Err(Failure::Failed(format!("{name}: the text is UTF-16; convert it with `iconv -f UTF-16 -t UTF-8`")));
    }
    let is_marked = line.starts_with(BYTE_ORDER_MARK);
    if is_marked {
        line.drain(..BYTE_ORDER_MARK.len());
    }
    // A whole file that is one line with carriage returns inside would come out unsorted, in silence.
    if !line.ends_with(b"\n") && line.trim_ascii_end().contains(&b'\r') {
        return Err(Failure::Failed(format!(
            "{name}: its lines end with CR alone; convert them with `tr '\\r' '\\n'`"
        )));
    }
    while !line.is_empty() {
        take(Line(&line))?;
        read(&mut line)?;
    }
    Ok(is_marked)
}

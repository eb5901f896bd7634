//! Bounds what a batch can take from a page. Runs, dictionaries and shared prefixes let a few bytes stand for gigabytes.

use parquet::basic::{ConvertedType, Encoding, Type};
use parquet::column::page::Page;
use parquet::schema::types::ColumnDescriptor;

use super::encodings::{self, Sections};
use super::thrift::Cursor;

/// The sizes of some strings.
#[derive(Clone, Copy, Default)]
struct Lengths {
    longest: u64,
    total: u64,
}

impl Lengths {
    fn add(&mut self, length: u64, count: u64) {
        self.longest = self.longest.max(length);
        self.total = self.total.saturating_add(length.saturating_mul(count));
    }
}

/// What each value or null of a column takes, apart from the bytes of a string.
pub(super) fn slot_bytes(column: &ColumnDescriptor) -> u64 {
    let value = match column.physical_type() {
        Type::BOOLEAN => 1,
        Type::INT32 | Type::FLOAT | Type::BYTE_ARRAY => 4,
        Type::INT64 | Type::DOUBLE => 8,
        Type::INT96 => 20,
        Type::FIXED_LEN_BYTE_ARRAY => column.type_length().max(0) as u64,
    };
    let widened = if column.converted_type() == ConvertedType::DECIMAL { 16 } else { 0 };
    value + widened + 2 + 6 * column.max_rep_level() as u64
}

pub(super) struct Footprint {
    slot: u64,
    levels: [i16; 2],
    has_strings: bool,
    /// The length of each entry, if the column has strings.
    dictionary: Vec<u32>,
    longest_entry: u64,
}

impl Footprint {
    pub fn new(column: &ColumnDescriptor) -> Self {
        Self {
            slot: slot_bytes(column),
            levels: [column.max_rep_level(), column.max_def_level()],
            has_strings: column.physical_type() == Type::BYTE_ARRAY,
            dictionary: Vec::new(),
            longest_entry: 0,
        }
    }

    pub fn set_dictionary(&mut self, page: &[u8]) {
        if self.has_strings {
            self.dictionary = encodings::plain_lengths(page).map(|length| length as u32).collect();
            self.longest_entry = self.dictionary.iter().copied().max().unwrap_or(0).into();
        }
    }

    /// The most that any `rows` of a data page decode to. Its values are looked at only if a guess exceeds `enough`.
    pub fn of(&self, page: &Page, rows: u64, enough: u64) -> u64 {
        let (count, size) = (u64::from(page.num_values()), page.buffer().len() as u64);
        let bound = |values: u64, strings: Lengths| {
            (values * self.slot).saturating_add(values.saturating_mul(strings.longest).min(strings.total))
        };
        let values = if self.levels[0] == 0 { count.min(rows) } else { count };
        let strings = match page.encoding() {
            _ if !self.has_strings => Lengths::default(),
            Encoding::RLE_DICTIONARY | Encoding::PLAIN_DICTIONARY => {
                Lengths { longest: self.longest_entry, total: u64::MAX }
            }
            Encoding::DELTA_BYTE_ARRAY => Lengths { longest: size, total: u64::MAX },
            _ => Lengths { longest: size, total: size },
        };
        let guess = bound(values, strings);
        let Some(sections) = Sections::of(page, self.levels).filter(|_| guess > enough) else { return guess };
        let in_rows = self.longest_row(&sections, count).map_or(values, |row| values.min(row.saturating_mul(rows)));
        bound(in_rows, self.strings(page, sections.values).unwrap_or(strings)).min(guess)
    }

    /// The most values that one row has in the page.
    fn longest_row(&self, sections: &Sections<'_>, count: u64) -> Option<u64> {
        let levels = sections.repetition_levels.filter(|_| self.levels[0] > 0)?;
        let (mut longest, mut current) = (0, 0);
        encodings::runs(levels, encodings::level_width(self.levels[0]), count, |level, repeats| {
            current = if level == 0 { 1 } else { current + repeats };
            longest = current.max(longest);
        })?;
        Some(longest)
    }

    fn strings(&self, page: &Page, values: &[u8]) -> Option<Lengths> {
        let (count, mut cursor, mut lengths) = (page.num_values().into(), Cursor(values), Lengths::default());
        match page.encoding() {
            _ if !self.has_strings || values.is_empty() => {}
            Encoding::PLAIN => encodings::plain_lengths(values).for_each(|length| lengths.add(length, 1)),
            Encoding::RLE_DICTIONARY | Encoding::PLAIN_DICTIONARY => {
                encodings::runs(&values[1..], values[0].into(), count, |key, repeats| {
                    lengths.add(self.dictionary.get(key as usize).map_or(0, |length| (*length).into()), repeats);
                })?;
            }
            Encoding::DELTA_LENGTH_BYTE_ARRAY => {
                encodings::delta_lengths(&mut cursor, count, |length| lengths.add(length, 1))?;
            }
            Encoding::DELTA_BYTE_ARRAY => {
                let mut prefixes = Lengths::default();
                encodings::delta_lengths(&mut cursor, count, |length| prefixes.add(length, 1))?;
                encodings::delta_lengths(&mut cursor, count, |length| lengths.add(length, 1))?;
                lengths.longest += prefixes.longest;
                lengths.total = lengths.total.saturating_add(prefixes.total);
            }
            _ => return None,
        }
        Some(lengths)
    }
}

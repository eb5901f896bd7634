//! Just enough of Parquet's encodings to learn how large a page's values are. `None` means malformed bytes.

use parquet::basic::Encoding;
use parquet::column::page::Page;

use super::thrift::Cursor;

/// The parts of a page.
pub(super) struct Sections<'a> {
    /// Absent unless they are run-length encoded.
    pub repetition_levels: Option<&'a [u8]>,
    pub values: &'a [u8],
}

impl<'a> Sections<'a> {
    /// `levels` are the column's greatest repetition level and definition level.
    pub fn of(page: &'a Page, levels: [i16; 2]) -> Option<Self> {
        let mut cursor = Cursor(page.buffer());
        let repetition_levels = match page {
            Page::DataPage { rep_level_encoding, def_level_encoding, num_values, .. } => {
                let mut take = |level: i16, encoding: &Encoding| match encoding {
                    _ if level <= 0 => Some(None),
                    Encoding::RLE => {
                        let length = u32::from_le_bytes(cursor.take(4)?.try_into().ok()?);
                        cursor.take(length as usize).map(Some)
                    }
                    _ => cursor.take((*num_values as usize * level_width(level)).div_ceil(8)).map(|_| None),
                };
                let repetition_levels = take(levels[0], rep_level_encoding)?;
                take(levels[1], def_level_encoding)?;
                repetition_levels
            }
            Page::DataPageV2 { rep_levels_byte_len, def_levels_byte_len, .. } => {
                let repetition_levels = cursor.take(*rep_levels_byte_len as usize)?;
                cursor.take(*def_levels_byte_len as usize)?;
                Some(repetition_levels)
            }
            Page::DictionaryPage { .. } => None,
        };
        Some(Self { repetition_levels, values: cursor.0 })
    }
}

pub(super) fn level_width(greatest_level: i16) -> usize {
    (i16::BITS - greatest_level.leading_zeros()) as usize
}

/// The number at `index` among those of `width` bits, which is at most 56.
fn unpack(bytes: &[u8], width: usize, index: usize) -> u64 {
    let rest = bytes.get(index * width / 8..).unwrap_or_default();
    let word = match rest.first_chunk() {
        Some(word) => u64::from_le_bytes(*word),
        None => rest.iter().rev().fold(0, |word, byte| word << 8 | u64::from(*byte)),
    };
    word >> (index * width % 8) & ((1 << width) - 1)
}

/// Visits up to `left` numbers of the hybrid of runs and packed bits, each with how often it repeats.
pub(super) fn runs(bytes: &[u8], width: usize, mut left: u64, mut visit: impl FnMut(u64, u64)) -> Option<()> {
    let mut cursor = Cursor(bytes);
    while left > 0 && !cursor.0.is_empty() {
        // Decoders disagree on longer runs, and on empty ones.
        let header = cursor.unsigned().filter(|header| (2..1 << 30).contains(header) && width <= 32)?;
        let length = (header >> 1) as usize;
        let count = left.min(if header & 1 == 0 { length as u64 } else { length as u64 * 8 });
        if header & 1 == 0 {
            visit(unpack(cursor.take(width.div_ceil(8))?, width, 0), count);
        } else if width == 0 {
            visit(0, count);
        } else {
            let packed = cursor.take((length * width).min(cursor.0.len()))?;
            (0..(count as usize).min(packed.len() * 8 / width)).for_each(|at| visit(unpack(packed, width, at), 1));
        }
        left -= count;
    }
    Some(())
}

/// The lengths of plain strings, as far as they are well formed.
pub(super) fn plain_lengths(mut bytes: &[u8]) -> impl Iterator<Item = u64> {
    std::iter::from_fn(move || {
        let length = u32::from_le_bytes(bytes.split_off(..4)?.try_into().ok()?);
        bytes.split_off(..length as usize).map(|_| length.into())
    })
}

/// Reads a DELTA_BINARY_PACKED stream of lengths, provided that it claims no more than `most`.
pub(super) fn delta_lengths(cursor: &mut Cursor<'_>, most: u64, mut visit: impl FnMut(u64)) -> Option<()> {
    let (block_size, miniblocks) = (cursor.unsigned()?, cursor.unsigned()?);
    let miniblock_size = block_size.checked_div(miniblocks)?;
    let count = cursor.unsigned().filter(|count| *count <= most)?;
    let (mut length, mut left) = (cursor.long()? as u32, count.saturating_sub(1));
    if count > 0 {
        visit(length.into());
    }
    while left > 0 {
        let least_delta = cursor.long()? as u32;
        for width in cursor.take(miniblocks.try_into().ok()?)? {
            if left > 0 {
                let size = miniblock_size.checked_mul((*width).into()).filter(|_| *width <= 32)? / 8;
                let packed = cursor.take(size.try_into().ok()?)?;
                for index in 0..left.min(miniblock_size) as usize {
                    length =
                        length.wrapping_add(least_delta).wrapping_add(unpack(packed, (*width).into(), index) as u32);
                    visit(length.into());
                }
                left = left.saturating_sub(miniblock_size);
            }
        }
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_delta_stream_is_read_exactly_unless_it_claims_too_many_values() {
        // Blocks of 128 in four miniblocks; three values from 5; only the first miniblock, of width 1, is stored.
        let stream = [0x80, 1, 4, 3, 10, 4, 1, 9, 9, 9, 0b10, 0, 0, 0, 0xaa];
        let (mut cursor, mut lengths) = (Cursor(&stream), Vec::new());
        assert_eq!((delta_lengths(&mut cursor, 3, |length| lengths.push(length)), cursor.0), (Some(()), &[0xaa][..]));
        assert_eq!(lengths, [5, 7, 10]);
        assert_eq!(delta_lengths(&mut Cursor(&stream), 2, drop), None);
    }

    #[test]
    fn runs_and_packed_bits_are_read_as_the_specification_shows() {
        let mut found = Vec::new();
        runs(&[0xc8, 1, 5, 3, 0b1000_1000, 0b1100_0110, 0b1111_1010], 3, 106, |value, count| {
            found.push((value, count))
        });
        assert_eq!(found, [(5, 100), (0, 1), (1, 1), (2, 1), (3, 1), (4, 1), (5, 1)]);
    }
}

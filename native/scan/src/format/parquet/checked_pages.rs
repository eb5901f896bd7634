//! Checks inside pages that the `parquet` crate leaves out. It allocates by the counts of delta-encoded strings, where
//! a failure would end the process, and it lets INT96 timestamps wrap around.

use parquet::basic::Encoding;
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::ColumnChunkMetaData;

use super::thrift::Cursor;

const JULIAN_DAY_OF_1970: i128 = 2_440_588;
const NANOSECONDS_PER_DAY: i128 = 86_400_000_000_000;

pub(super) struct CheckedPages<R> {
    pages: R,
    chunk_values: i64,
    /// The greatest repetition level and definition level.
    levels: [i16; 2],
    /// The column's name, if it is INT96 that must fit in 64 bits of nanoseconds.
    nanoseconds: Option<String>,
}

impl<R: PageReader> CheckedPages<R> {
    pub fn new(pages: R, chunk: &ColumnChunkMetaData, as_nanoseconds: bool) -> Self {
        let levels = [chunk.column_descr().max_rep_level(), chunk.column_descr().max_def_level()];
        let is_int96 = chunk.column_type() == parquet::basic::Type::INT96;
        let nanoseconds = (is_int96 && as_nanoseconds).then(|| chunk.column_path().string());
        Self { pages, chunk_values: chunk.num_values(), levels, nanoseconds }
    }

    fn check(&self, page: &Page) -> Result<()> {
        if self.check_lengths(page).is_none() {
            return Err(ParquetError::General("a delta-encoded page has impossible lengths".into()));
        }
        let has_values = page.is_dictionary_page() || page.encoding() == Encoding::PLAIN;
        let wraps = || self.values(page).is_some_and(|values| !values.0.as_chunks().0.iter().all(fits_in_nanoseconds));
        match &self.nanoseconds {
            Some(column) if has_values && wraps() => Err(ParquetError::General(format!(
                "column {column} has a timestamp outside the years 1677 to 2262, which is out of range for nanoseconds"
            ))),
            _ => Ok(()),
        }
    }

    /// What follows the levels.
    fn values<'a>(&self, page: &'a Page) -> Option<Cursor<'a>> {
        let mut cursor = Cursor(page.buffer());
        match page {
            Page::DataPage { rep_level_encoding, def_level_encoding, num_values, .. } => {
                let encodings = [rep_level_encoding, def_level_encoding];
                for (level, encoding) in self.levels.into_iter().zip(encodings).filter(|(level, _)| *level > 0) {
                    let length = match encoding {
                        Encoding::RLE => u32::from_le_bytes(cursor.take(4)?.try_into().ok()?) as usize,
                        _ => (*num_values as usize * (level.ilog2() as usize + 1)).div_ceil(8),
                    };
                    cursor.take(length)?;
                }
            }
            Page::DataPageV2 { rep_levels_byte_len, def_levels_byte_len, .. } => {
                cursor.take(*rep_levels_byte_len as usize + *def_levels_byte_len as usize)?;
            }
            Page::DictionaryPage { .. } => {}
        }
        Some(cursor)
    }

    fn check_lengths(&self, page: &Page) -> Option<()> {
        let length_streams = match page.encoding() {
            Encoding::DELTA_LENGTH_BYTE_ARRAY => 1,
            Encoding::DELTA_BYTE_ARRAY => 2,
            _ => return Some(()),
        };
        let mut cursor = self.values(page)?;
        let most = u64::from(page.num_values()).min(self.chunk_values.try_into().ok()?);
        // A page of nulls may have no values section at all.
        (0..length_streams)
            .try_for_each(|_| if cursor.0.is_empty() { Some(()) } else { skip_lengths(&mut cursor, most) })
    }
}

/// Eight bytes of nanoseconds in the day, then four of the Julian day.
fn fits_in_nanoseconds(int96: &[u8; 12]) -> bool {
    let [time @ .., a, b, c, d] = *int96;
    let days = i128::from(i32::from_le_bytes([a, b, c, d])) - JULIAN_DAY_OF_1970;
    i64::try_from(days * NANOSECONDS_PER_DAY + i128::from(i64::from_le_bytes(time))).is_ok()
}

/// Passes over a DELTA_BINARY_PACKED stream, provided that it claims no more than `most` values.
fn skip_lengths(cursor: &mut Cursor<'_>, most: u64) -> Option<()> {
    let (block_size, miniblocks) = (cursor.unsigned()?, cursor.unsigned()?);
    let miniblock_size = block_size.checked_div(miniblocks)?;
    let mut left = cursor.unsigned().filter(|count| *count <= most)?.saturating_sub(1);
    let _first_value = cursor.unsigned()?;
    while left > 0 {
        let _least_delta = cursor.unsigned()?;
        for width in cursor.take(miniblocks.try_into().ok()?)? {
            if left > 0 {
                cursor.take((miniblock_size.checked_mul((*width).into())? / 8).try_into().ok()?)?;
                left = left.saturating_sub(miniblock_size);
            }
        }
    }
    Some(())
}

impl<R: PageReader> PageReader for CheckedPages<R> {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        self.pages.get_next_page()?.map(|page| self.check(&page).map(|()| page)).transpose()
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        self.pages.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.pages.skip_next_page()
    }

    /// This spares decompressing a dictionary when the rows that are wanted lie in pages that fell back from it.
    fn supports_deferred_dictionary(&self) -> bool {
        self.pages.supports_deferred_dictionary()
    }

    fn take_deferred_dictionary(&mut self) -> Result<Option<Page>> {
        self.pages.take_deferred_dictionary()?.map(|page| self.check(&page).map(|()| page)).transpose()
    }

    fn at_record_boundary(&mut self) -> Result<bool> {
        self.pages.at_record_boundary()
    }
}

impl<R: PageReader> Iterator for CheckedPages<R> {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stream_is_skipped_exactly_unless_it_claims_too_many_values() {
        // Blocks of 128 in four miniblocks; three values; only the first miniblock, of width 1, is stored.
        let stream = [0x80, 1, 4, 3, 0, 0, 1, 9, 9, 9, 0, 0, 0, 0, 0xaa];
        let mut cursor = Cursor(&stream);
        assert_eq!((skip_lengths(&mut cursor, 3), cursor.0), (Some(()), &[0xaa][..]));
        assert_eq!(skip_lengths(&mut Cursor(&stream), 2), None);
    }
}

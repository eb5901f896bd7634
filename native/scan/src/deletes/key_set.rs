//! Hash sets of equality keys.
//!
//! A key of one column that fits 64 bits is stored as that number. Any other key is stored as a byte string.

use std::hash::BuildHasher;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Decimal128Type, Float32Type, Float64Type};
use arrow_array::{Array, ArrayRef, BinaryArray};
use arrow_buffer::{Buffer, NullBuffer, ScalarBuffer};
use arrow_schema::DataType;
use crampon_host::{Error, ErrorKind, MemoryBudget, Reservation, Result};
use hashbrown::{DefaultHashBuilder, HashTable};

use super::cache::Cached;

/// A file's row count is believed up to this when sizing a table; beyond it the table grows as keys arrive.
const LARGEST_FIRST_SIZE: u64 = 1 << 21;

/// One column of keys, in a form in which equal values are equal bits.
pub(super) struct KeyColumn {
    values: Values,
    nulls: Option<NullBuffer>,
    rows: usize,
}

enum Values {
    Words(ScalarBuffer<i64>),
    Fixed(Buffer, usize),
    Variable(BinaryArray),
}

impl KeyColumn {
    pub fn new(array: &ArrayRef, nulls: Option<NullBuffer>) -> Result<Self> {
        let rows = array.len();
        let fixed = |width: usize| {
            let data = array.to_data();
            data.buffers()[0].slice_with_length(data.offset() * width, rows * width)
        };
        // As in Java, all NaNs are one key, and the two zeros are two.
        let float_word = |value: f64| if value.is_nan() { f64::NAN } else { value }.to_bits() as i64;
        let values = match (array.data_type(), array.data_type().primitive_width()) {
            (DataType::Null, _) => Values::Words(vec![0; rows].into()),
            (DataType::Boolean, _) => Values::Words(array.as_boolean().values().iter().map(i64::from).collect()),
            (DataType::Float32, _) => {
                words(array.as_primitive::<Float32Type>().values(), |value| float_word(value.into()))
            }
            (DataType::Float64, _) => words(array.as_primitive::<Float64Type>().values(), float_word),
            (DataType::Decimal128(..=18, _), _) => {
                words(array.as_primitive::<Decimal128Type>().values(), |value| value as i64)
            }
            (DataType::Utf8, _) => Values::Variable(array.as_string::<i32>().clone().into()),
            (DataType::Binary, _) => Values::Variable(array.as_binary().clone()),
            (DataType::FixedSizeBinary(width), _) => Values::Fixed(fixed(*width as usize), *width as usize),
            (_, Some(4)) => words(&ScalarBuffer::<i32>::from(fixed(4)), i64::from),
            (_, Some(8)) => Values::Words(fixed(8).into()),
            (_, Some(width)) => Values::Fixed(fixed(width), width),
            (other, None) => return Err(Error::internal(format!("{other} cannot be an equality key"))),
        };
        Ok(Self { values, nulls: nulls.filter(|nulls| nulls.null_count() > 0), rows })
    }

    fn is_null(&self, row: usize) -> bool {
        self.nulls.as_ref().is_some_and(|nulls| nulls.is_null(row))
    }
}

fn words<T: Copy>(values: &[T], word: impl Fn(T) -> i64) -> Values {
    Values::Words(values.iter().map(|value| word(*value)).collect::<Vec<_>>().into())
}

/// The keys of a batch as byte strings, which are equal only if the keys are.
struct Encoded {
    bytes: Vec<u8>,
    offsets: Vec<usize>,
}

impl Encoded {
    fn new(columns: &[KeyColumn]) -> Self {
        let rows = columns.first().map_or(0, |column| column.rows);
        let (mut bytes, mut offsets) = (Vec::with_capacity(rows * 16), Vec::with_capacity(rows + 1));
        offsets.push(0);
        for row in 0..rows {
            for column in columns {
                let is_null = column.is_null(row);
                bytes.push(u8::from(is_null));
                match &column.values {
                    _ if is_null => {}
                    Values::Words(words) => bytes.extend_from_slice(&words[row].to_le_bytes()),
                    Values::Fixed(buffer, width) => bytes.extend_from_slice(&buffer[row * width..][..*width]),
                    Values::Variable(array) => {
                        bytes.extend_from_slice(&array.value_length(row).to_le_bytes());
                        bytes.extend_from_slice(array.value(row));
                    }
                }
            }
            offsets.push(bytes.len());
        }
        Self { bytes, offsets }
    }

    fn keys(&self) -> impl Iterator<Item = &[u8]> {
        self.offsets.windows(2).map(|ends| &self.bytes[ends[0]..ends[1]])
    }
}

/// The start and end of a key in [`KeySet::text`].
type Span = [u32; 2];

fn spanned(text: &[u8], span: Span) -> &[u8] {
    &text[span[0] as usize..span[1] as usize]
}

/// Keys of one shape. The hasher is seeded at random, so that no file can be built to collide.
pub(super) struct KeySet {
    hasher: DefaultHashBuilder,
    words: HashTable<i64>,
    has_null_word: bool,
    spans: HashTable<Span>,
    text: Vec<u8>,
    memory: Reservation,
}

impl Cached for KeySet {
    fn bytes(&self) -> u64 {
        self.memory.bytes()
    }
}

impl KeySet {
    pub fn new(budget: &MemoryBudget) -> Result<Self> {
        let (words, spans, memory) = (HashTable::new(), HashTable::new(), budget.reserve(0)?);
        Ok(Self { hasher: DefaultHashBuilder::default(), words, has_null_word: false, spans, text: Vec::new(), memory })
    }

    pub fn len(&self) -> usize {
        self.words.len() + self.spans.len()
    }

    /// Adds a batch of keys, of about `expected` in all.
    pub fn insert(&mut self, columns: &[KeyColumn], expected: u64) -> Result<()> {
        let first_size = if self.len() == 0 { expected.min(LARGEST_FIRST_SIZE) as usize } else { 0 };
        if let [column @ KeyColumn { values: Values::Words(words), .. }] = columns {
            self.make_room(words.len().max(first_size), 0, 0)?;
            self.has_null_word |= column.nulls.is_some();
            (0..words.len()).filter(|row| !column.is_null(*row)).for_each(|row| self.insert_word(words[row]));
        } else {
            let encoded = Encoded::new(columns);
            self.make_room(0, encoded.offsets.len().max(first_size), encoded.bytes.len())?;
            encoded.keys().for_each(|key| self.insert_text(key));
        }
        Ok(())
    }

    /// Adds the keys of a set of the same shape.
    pub fn absorb(&mut self, other: &Self) -> Result<()> {
        self.make_room(other.words.len(), other.spans.len(), other.text.len())?;
        self.has_null_word |= other.has_null_word;
        other.words.iter().for_each(|word| self.insert_word(*word));
        other.spans.iter().for_each(|span| self.insert_text(spanned(&other.text, *span)));
        Ok(())
    }

    /// Sets the bit of each row whose key is in one of `sets`.
    pub fn mark(sets: &[Arc<Self>], columns: &[KeyColumn], deleted: &mut [u64]) {
        if let [column @ KeyColumn { values: Values::Words(words), .. }] = columns {
            return sets.iter().for_each(|set| set.mark_words(words, column.nulls.as_ref(), deleted));
        }
        let encoded = Encoded::new(columns);
        for set in sets {
            // Hashing apart from probing lets the processor overlap the cache misses of many probes.
            let hashes: Vec<_> = encoded.keys().map(|key| set.hasher.hash_one(key)).collect();
            for (row, (key, hash)) in encoded.keys().zip(hashes).enumerate() {
                let found = set.spans.find(hash, |span| spanned(&set.text, *span) == key).is_some();
                deleted[row / 64] |= u64::from(found) << (row % 64);
            }
        }
    }

    fn mark_words(&self, words: &[i64], nulls: Option<&NullBuffer>, deleted: &mut [u64]) {
        let validity = nulls.map(|nulls| nulls.inner().bit_chunks());
        let mut validity = validity.as_ref().map(|validity| validity.iter_padded());
        for (chunk, deleted) in words.chunks(64).zip(deleted) {
            let found = chunk.iter().enumerate().fold(0, |found, (bit, word)| {
                found | u64::from(self.words.find(self.hasher.hash_one(word), |known| known == word).is_some()) << bit
            });
            let valid = validity.as_mut().and_then(Iterator::next).unwrap_or(u64::MAX);
            let null = !valid & (u64::MAX >> (64 - chunk.len()));
            *deleted |= found & valid | if self.has_null_word { null } else { 0 };
        }
    }

    fn insert_word(&mut self, word: i64) {
        let hash = |word: &i64| self.hasher.hash_one(word);
        self.words.entry(hash(&word), |known| *known == word, hash).or_insert(word);
    }

    fn insert_text(&mut self, key: &[u8]) {
        let Self { hasher, spans, text, .. } = self;
        let hash = |span: &Span| hasher.hash_one(spanned(text, *span));
        spans.entry(hasher.hash_one(key), |span| spanned(text, *span) == key, hash).or_insert_with(|| {
            text.extend_from_slice(key);
            [(text.len() - key.len()) as u32, text.len() as u32]
        });
    }

    /// Grows the tables so that inserting does not allocate, asking the budget first.
    fn make_room(&mut self, more_words: usize, more_spans: usize, more_text: usize) -> Result<()> {
        let Self { hasher, words, spans, text, memory, .. } = self;
        let too_many = || Error::new(ErrorKind::MemoryLimit, "the equality delete keys do not fit in memory");
        // A table has a power of two of nine-byte slots, at most seven in eight of them full.
        let table =
            |wanted: usize, capacity| if wanted > capacity { (wanted * 8 / 7 + 1).next_power_of_two() * 9 } else { 0 };
        let text_length = u32::try_from(text.len() + more_text).map_err(|_| too_many())? as usize;
        let growth = table(words.len() + more_words, words.capacity())
            + table(spans.len() + more_spans, spans.capacity())
            + if text_length > text.capacity() { text_length.max(text.capacity() * 2) } else { 0 };
        memory.resize(memory.bytes() + growth as u64)?;
        words.try_reserve(more_words, |word| hasher.hash_one(word)).map_err(|_| too_many())?;
        spans.try_reserve(more_spans, |span| hasher.hash_one(spanned(text, *span))).map_err(|_| too_many())?;
        text.try_reserve(more_text).map_err(|_| too_many())?;
        memory.resize((words.allocation_size() + spans.allocation_size() + text.capacity()) as u64)
    }
}

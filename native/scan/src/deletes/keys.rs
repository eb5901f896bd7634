//! Equality keys in forms that are quick to hash and compare.

use arrow_array::cast::AsArray;
use arrow_array::types::{Decimal128Type, Float32Type, Float64Type};
use arrow_array::{Array, ArrayRef, BinaryArray};
use arrow_buffer::{Buffer, NullBuffer, ScalarBuffer};
use arrow_schema::DataType;
use crampon_host::{Error, Result};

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

/// The keys of a batch. Which form a key takes depends only on its types and its value.
#[derive(Default)]
pub(super) struct Keys {
    /// One for each row, if the key is one number. Zeros stand for a key that is in `texts`.
    pub singles: Vec<[u64; 1]>,
    /// The same, if the key is two numbers or sixteen bytes.
    pub pairs: Vec<[u64; 2]>,
    /// Every other key, with its row: those of other types, those with a null, and those that are all zeros.
    pub texts: Vec<(usize, std::ops::Range<usize>)>,
    pub text: Vec<u8>,
}

impl Keys {
    pub fn new(columns: &[KeyColumn]) -> Self {
        let mut keys = Self::default();
        match columns.iter().map(|column| &column.values).collect::<Vec<_>>()[..] {
            [Values::Words(words)] => keys.singles = keys.set_aside(columns, words.iter().map(|word| [*word as u64])),
            [Values::Words(first), Values::Words(second)] => {
                let pairs = first.iter().zip(second).map(|(first, second)| [*first as u64, *second as u64]);
                keys.pairs = keys.set_aside(columns, pairs);
            }
            [Values::Fixed(bytes, 16)] => {
                let wide = bytes.as_chunks().0.iter().map(|bytes| u128::from_le_bytes(*bytes));
                keys.pairs = keys.set_aside(columns, wide.map(|wide| [wide as u64, (wide >> 64) as u64]));
            }
            _ => (0..columns.first().map_or(0, |column| column.rows)).for_each(|row| keys.encode(columns, row)),
        }
        keys
    }

    /// Collects numeric keys, moving to `texts` those that a table's slot cannot hold.
    fn set_aside<const N: usize>(
        &mut self,
        columns: &[KeyColumn],
        keys: impl Iterator<Item = [u64; N]>,
    ) -> Vec<[u64; N]> {
        let mut keys: Vec<_> = keys.collect();
        for nulls in columns.iter().filter_map(|column| column.nulls.as_ref()) {
            (!nulls.inner()).set_indices().for_each(|row| keys[row] = [0; N]);
        }
        (0..keys.len()).filter(|row| keys[*row] == [0; N]).for_each(|row| self.encode(columns, row));
        keys
    }

    /// Writes a key as bytes that are equal only if the keys are.
    fn encode(&mut self, columns: &[KeyColumn], row: usize) {
        let (start, text) = (self.text.len(), &mut self.text);
        for column in columns {
            let is_null = column.is_null(row);
            text.push(u8::from(is_null));
            match &column.values {
                _ if is_null => {}
                Values::Words(words) => text.extend_from_slice(&words[row].to_le_bytes()),
                Values::Fixed(buffer, width) => text.extend_from_slice(&buffer[row * width..][..*width]),
                Values::Variable(array) => {
                    text.extend_from_slice(&array.value_length(row).to_le_bytes());
                    text.extend_from_slice(array.value(row));
                }
            }
        }
        self.texts.push((row, start..text.len()));
    }
}

//! Walks protobuf messages in place. Generated structs would serve badly: the two dialects give the same field numbers
//! different meanings, and most of a wide file's metadata is never looked at.

use crampon_host::{Error, Result};

use crate::damaged;
use crate::encoding::varint;

#[derive(Clone, Copy)]
pub(crate) enum Field<'a> {
    Number(u64),
    Fixed(u64),
    Bytes(&'a [u8]),
}

impl<'a> Field<'a> {
    pub fn number(self) -> Result<u64> {
        match self {
            Self::Number(number) => Ok(number),
            _ => Err(malformed()),
        }
    }

    pub fn small_number(self) -> Result<u32> {
        self.number()?.try_into().map_err(|_| malformed())
    }

    pub fn bytes(self) -> Result<&'a [u8]> {
        match self {
            Self::Bytes(bytes) => Ok(bytes),
            _ => Err(malformed()),
        }
    }

    pub fn text(self) -> Result<String> {
        Ok(String::from_utf8_lossy(self.bytes()?).into_owned())
    }

    /// Appends the numbers of a repeated field, packed or not.
    pub fn append_to(self, numbers: &mut Vec<u64>) -> Result<()> {
        match self {
            Self::Bytes(mut bytes) => {
                while !bytes.is_empty() {
                    numbers.push(varint::take(&mut bytes).ok_or_else(malformed)?);
                }
            }
            _ => numbers.push(self.number()?),
        }
        Ok(())
    }
}

/// Calls `visit` with each field and its number.
pub(crate) fn walk<'a>(mut message: &'a [u8], mut visit: impl FnMut(u64, Field<'a>) -> Result<()>) -> Result<()> {
    while !message.is_empty() {
        let (number, field) = take_field(&mut message).ok_or_else(malformed)?;
        visit(number, field)?;
    }
    Ok(())
}

/// The values of a repeated field of messages.
pub(crate) fn repeated(message: &[u8], wanted: u64) -> Result<Vec<&[u8]>> {
    let mut messages = Vec::new();
    walk(message, |number, field| {
        if number == wanted {
            messages.push(field.bytes()?);
        }
        Ok(())
    })?;
    Ok(messages)
}

/// The last value of each field numbered below `COUNT`.
pub(crate) struct Message<'a, const COUNT: usize>([Option<Field<'a>>; COUNT]);

impl<'a, const COUNT: usize> Message<'a, COUNT> {
    pub fn parse(message: &'a [u8]) -> Result<Self> {
        let mut fields = [None; COUNT];
        walk(message, |number, field| {
            if number < COUNT as u64 {
                fields[number as usize] = Some(field);
            }
            Ok(())
        })?;
        Ok(Self(fields))
    }

    pub fn field(&self, number: usize) -> Option<Field<'a>> {
        self.0[number]
    }

    pub fn optional(&self, number: usize) -> Result<Option<u64>> {
        self.0[number].map(Field::number).transpose()
    }

    pub fn number(&self, number: usize) -> Result<u64> {
        Ok(self.optional(number)?.unwrap_or(0))
    }

    pub fn small_number(&self, number: usize) -> Result<u32> {
        self.0[number].map_or(Ok(0), Field::small_number)
    }

    pub fn bytes(&self, number: usize) -> Result<&'a [u8]> {
        self.0[number].map_or(Ok(&[]), Field::bytes)
    }

    pub fn text(&self, number: usize) -> Result<String> {
        self.0[number].map_or(Ok(String::new()), Field::text)
    }
}

fn take_field<'a>(bytes: &mut &'a [u8]) -> Option<(u64, Field<'a>)> {
    let tag = varint::take(bytes)?;
    let field = match tag & 7 {
        0 => Field::Number(varint::take(bytes)?),
        1 => Field::Fixed(u64::from_le_bytes(*bytes.split_off(..8)?.first_chunk()?)),
        2 => {
            let length = usize::try_from(varint::take(bytes)?).ok()?;
            Field::Bytes(bytes.split_off(..length)?)
        }
        5 => Field::Fixed(u32::from_le_bytes(*bytes.split_off(..4)?.first_chunk()?).into()),
        _ => return None,
    };
    (tag >= 8).then_some((tag >> 3, field))
}

fn malformed() -> Error {
    damaged("its metadata is malformed")
}

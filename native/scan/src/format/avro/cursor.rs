//! Reading a block's records with a bound on the work, since a few bytes can stand for any number of nulls.

use crampon_avro::{Input, Kind, Schema};
use crampon_host::Error;

use super::damaged;

const LARGEST_BATCH_BYTES: usize = 512 << 20;
/// What every value costs, whether or not it is kept.
const VALUE_BYTES: usize = 8;

pub(super) struct Cursor<'a> {
    pub input: Input<'a>,
    /// About the memory that the batch takes so far.
    pub spent: usize,
}

impl Cursor<'_> {
    /// Accounts for one value with this many bytes of content.
    #[inline]
    pub fn charge(&mut self, bytes: usize) -> Option<()> {
        self.spent += VALUE_BYTES + bytes;
        (self.spent <= LARGEST_BATCH_BYTES).then_some(())
    }

    /// Why a read gave `None`.
    pub fn failure(&self) -> Error {
        match self.spent {
            ..=LARGEST_BATCH_BYTES => damaged("a block does not hold the rows that it declares"),
            _ => damaged("a row expands to hundreds of megabytes"),
        }
    }

    /// Calls `item` for each item of an array or a map.
    pub fn items(&mut self, mut item: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        while let count @ 1.. = self.input.run()? {
            (0..count).try_for_each(|_| item(self))?;
        }
        Some(())
    }

    pub fn skip(&mut self, schema: &Schema) -> Option<()> {
        self.charge(0)?;
        match &schema.kind {
            Kind::Null => Some(()),
            Kind::Boolean => self.input.take(1).map(drop),
            Kind::Int | Kind::Long | Kind::Enum(_) => self.input.long().map(drop),
            Kind::Float => self.input.take(4).map(drop),
            Kind::Double => self.input.take(8).map(drop),
            Kind::Fixed(width) => self.input.take(*width).map(drop),
            Kind::Bytes | Kind::String => self.input.bytes().map(drop),
            Kind::Union(branches) => branches.get(self.input.size()?).and_then(|branch| self.skip(branch)),
            Kind::Record(members) => members.iter().try_for_each(|member| self.skip(&member.schema)),
            Kind::Array(element) => self.items(|cursor| cursor.skip(&element.schema)),
            Kind::Map(entry) => self.items(|cursor| entry.iter().try_for_each(|member| cursor.skip(&member.schema))),
        }
    }
}

//! The built-in reference: icu_collator, with the data that is compiled into it.

mod data;
mod decompose;
mod describe;
mod find;
mod options;

use std::ops::Range;

use icu_collator::CollatorBorrowed;

use crate::error::Result;
use crate::lowercase::{CASED_LIMIT, Lowercase};
use crate::name::Tag;
use crate::reference::{Anchor, BLOCK_LENGTH, Character, Reference, Settings};

/// What built-in sort keys depend on.
pub(crate) const VERSION: &str = concat!(
    "icu_collator 2.4.1, CLDR ",
    icu_collator_data::cldr_tag!(),
    ", Unicode ",
    icu_collator_data::unicode_tag!()
);

pub(crate) use options::is_supplied;

pub(crate) struct BuiltIn {
    collator: CollatorBorrowed<'static>,
    data: data::Data,
    pub(crate) settings: Settings,
}

impl BuiltIn {
    pub(crate) fn open(tag: &Tag) -> Result<Self> {
        let (collator, data, settings) = options::resolve(tag)?;
        Ok(Self { collator, data, settings })
    }
}

impl Reference for BuiltIn {
    fn describe(&self, first: u32) -> Vec<Character> {
        let characters = (first..first + BLOCK_LENGTH).filter_map(char::from_u32);
        characters.map(|character| describe::describe(&self.data, character)).collect()
    }

    fn sort_key(&self, text: &str) -> Vec<u8> {
        let mut key = Vec::with_capacity(2 * text.len() + 8);
        let Ok(()) = self.collator.write_sort_key_to(text, &mut key);
        key.push(0);
        key
    }

    fn find(&self, text: &str, pattern: &str, anchor: Anchor) -> Option<Range<usize>> {
        find::find(&self.data, &self.settings, text, pattern, anchor)
    }
}

pub(crate) fn lowercase() -> Lowercase {
    let mapper = icu_casemap::CaseMapperBorrowed::new();
    let mappings = (0..CASED_LIMIT).filter_map(char::from_u32).map(|from| (from, mapper.simple_lowercase(from)));
    Lowercase::new(mappings.filter(|(from, to)| from != to))
}

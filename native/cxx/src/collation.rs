//! Collations and their patterns.

use crampon_boundary::{escape_character, refusal};

use crate::failure::{Outcome, call, text};

pub(crate) struct Collation(crampon_collation::Collation);
pub(crate) struct Pattern(crampon_collation::Pattern);
pub(crate) struct Like(crampon_collation::LikePattern);

pub(crate) fn new_collation(name: &[u8]) -> Outcome<Box<Collation>> {
    call(|| Ok(Collation(crampon_collation::Collation::for_name(text(name, "name")?).map_err(refusal)?).into()))
}

impl Collation {
    pub fn name(&self) -> &str {
        self.0.name()
    }

    pub fn version(&self) -> &str {
        self.0.version()
    }

    pub fn compare(&self, left: &[u8], right: &[u8]) -> Outcome<i8> {
        call(|| Ok(self.0.compare(left, right) as i8))
    }

    pub fn hash(&self, text: &[u8]) -> Outcome<u64> {
        call(|| Ok(self.0.hash(text)))
    }

    pub fn sort_key(&self, text: &[u8]) -> Outcome<Vec<u8>> {
        call(|| Ok(self.0.sort_key(text)))
    }

    pub fn pattern(&self, literal: &[u8]) -> Outcome<Box<Pattern>> {
        call(|| Ok(Pattern(self.0.pattern(literal).map_err(refusal)?).into()))
    }

    pub fn like(&self, pattern: &[u8], escape: i32) -> Outcome<Box<Like>> {
        call(|| Ok(Like(self.0.like(pattern, escape_character(escape)?).map_err(refusal)?).into()))
    }
}

impl Pattern {
    pub fn contains(&self, text: &[u8]) -> Outcome<bool> {
        call(|| Ok(self.0.contains(text)))
    }

    pub fn starts_with(&self, text: &[u8]) -> Outcome<bool> {
        call(|| Ok(self.0.starts_with(text)))
    }

    pub fn ends_with(&self, text: &[u8]) -> Outcome<bool> {
        call(|| Ok(self.0.ends_with(text)))
    }

    pub fn index_of(&self, text: &[u8]) -> Outcome<i64> {
        call(|| Ok(self.0.index_of(text).map_or(-1, |index| index as i64)))
    }
}

impl Like {
    pub fn matches(&self, text: &[u8]) -> Outcome<bool> {
        call(|| Ok(self.0.matches(text)))
    }
}

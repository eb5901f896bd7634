//! Search for the strings that the table cannot answer, since icu_collator has none of its own.

use std::ops::Range;

use icu_segmenter::GraphemeClusterSegmenter;

use super::data::Data;
use super::decompose::{decompose, units};
use crate::reference::{Anchor, Element, Settings};
use crate::search::halves::{Half, Halves};
use crate::search::matching::{self, Haystack};
use crate::weighted::Leftover;

pub(super) fn find(
    data: &Data,
    settings: &Settings,
    text: &str,
    pattern: &str,
    anchor: Anchor,
) -> Option<Range<usize>> {
    let pattern: Vec<u32> = halves(data, settings, pattern).list.iter().map(|half| half.weight).collect();
    let boundaries = GraphemeClusterSegmenter::new().segment_str(text).collect();
    let mut haystack = Segmented { text, halves: halves(data, settings, text), boundaries };
    let found = matching::find(&mut haystack, &pattern, anchor, false).expect("a segmented text has every answer")?;
    let start = text[..found.start].chars().count();
    Some(start..start + text[found].chars().count())
}

fn halves(data: &Data, settings: &Settings, text: &str) -> Halves {
    let mut halves = Halves::default();
    let (mut start, mut pending) = (0, Vec::<Element>::new());
    for (cut, elements) in units(data, &decompose(text)) {
        if let Some(cut) = cut {
            halves.push_unit(&std::mem::take(&mut pending), start..cut, settings);
            start = cut;
        }
        pending.extend(elements.into_iter().flatten());
    }
    halves.push_unit(&pending, start..text.len(), settings);
    halves
}

struct Segmented<'a> {
    text: &'a str,
    halves: Halves,
    boundaries: Vec<usize>,
}

impl Haystack for Segmented<'_> {
    fn bytes(&self) -> &[u8] {
        self.text.as_bytes()
    }

    fn half(&mut self, index: usize) -> Result<Option<Half>, Leftover> {
        Ok(self.halves.list.get(index).copied())
    }

    fn is_boundary(&self, at: usize) -> Result<bool, Leftover> {
        Ok(self.boundaries.binary_search(&at).is_ok())
    }

    fn classes(&self, character: char) -> (u8, u8) {
        let pieces = decompose(character.encode_utf8(&mut [0; 4]));
        (pieces[0].class, pieces[pieces.len() - 1].class)
    }
}

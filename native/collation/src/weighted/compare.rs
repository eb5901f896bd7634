//! Comparison from the first difference on. The result is always that of comparing the two sort keys.

use std::cmp::Ordering;

use smallvec::SmallVec;

use super::quick::OrderWord;
use super::walk::Walker;
use super::{Leftover, Weighted};
use crate::keys::KeyWriter;
use crate::simd::{Padded, Vectors};
use crate::utf8;

impl Weighted {
    #[inline(always)]
    pub(crate) fn compare(&self, vectors: impl Vectors, left: Padded<'_>, right: Padded<'_>) -> Ordering {
        let at = vectors.mismatch::<false>(left, right);
        let (left, right) = (left.text(), right.text());
        if let (Some(&left_byte), Some(&right_byte)) = (left.get(at), right.get(at)) {
            let ((left_index, left_end), (right_index, right_end)) = if (left_byte | right_byte).is_ascii() {
                ((left_byte.into(), at + 1), (right_byte.into(), at + 1))
            } else {
                let start = utf8::basic_start(left, at);
                (utf8::decode_basic(left, start), utf8::decode_basic(right, start))
            };
            let (left_word, right_word) = (self.quick.order(left_index), self.quick.order(right_index));
            if left_word.primary() != right_word.primary()
                && self.is_settled(left_word, left, left_end)
                && self.is_settled(right_word, right, right_end)
            {
                return left_word.primary().cmp(&right_word.primary());
            }
        }
        self.compare_from(left, right, at)
    }

    /// Whether `word`, of the character that ends at `end`, holds whatever follows.
    #[inline(always)]
    fn is_settled(&self, word: OrderWord, text: &[u8], end: usize) -> bool {
        !word.is_missing() && (!word.is_open() || !self.word_at(text, end).0.is_missing())
    }

    #[inline(always)]
    fn word_at(&self, text: &[u8], at: usize) -> (OrderWord, u16, usize) {
        if at >= text.len() {
            return (OrderWord::END, 0, at);
        }
        let (index, end) = utf8::decode_basic(text, at);
        (self.quick.order(index), index, end)
    }

    #[inline(never)]
    fn compare_from(&self, left: &[u8], right: &[u8], mismatch: usize) -> Ordering {
        if mismatch == left.len() && mismatch == right.len() {
            return Ordering::Equal;
        }
        let start = utf8::shared_boundary(left, right, mismatch);
        self.compare_quick(left, right, start).unwrap_or_else(|| self.compare_walked(left, right, start))
    }

    /// Compares character by character, remembering the first difference at each lower level.
    #[inline(always)]
    fn compare_quick(&self, left: &[u8], right: &[u8], start: usize) -> Option<Ordering> {
        let (mut left_at, mut right_at) = (start, start);
        let (mut accents, mut minors, mut irregular) = (Ordering::Equal, Ordering::Equal, false);
        loop {
            let (left_word, right_word, left_index, right_index);
            (left_word, left_index, left_at) = self.word_at(left, left_at);
            (right_word, right_index, right_at) = self.word_at(right, right_at);
            if left_word.is_missing() || right_word.is_missing() {
                return None;
            }
            let mut order = left_word.primary().cmp(&right_word.primary());
            if order.is_eq() {
                if left_word == OrderWord::END {
                    return Some(if irregular { self.compare_keys(left, right) } else { accents.then(minors) });
                }
                if left_index == right_index {
                    continue;
                }
                if !left_word.expands() && !right_word.expands() {
                    irregular |= left_word.is_irregular() || right_word.is_irregular();
                    accents = accents.then(left_word.accent().cmp(&right_word.accent()));
                    minors = minors.then(left_word.minor().cmp(&right_word.minor()));
                    continue;
                }
                order = self.compare_expansions(left_index, right_index)?;
            }
            let settled = self.is_settled(left_word, left, left_at) && self.is_settled(right_word, right, right_at);
            return settled.then_some(order);
        }
    }

    /// Orders two characters with the same first primary weight by their others, as for most Korean syllables.
    #[inline(always)]
    fn compare_expansions(&self, left: u16, right: u16) -> Option<Ordering> {
        let (left, right) = (self.quick.key(left), self.quick.key(right));
        let ignored = 8 * (super::quick::KeyWord::MOST_BYTES - left.length().min(right.length()));
        Some((left.rank() >> ignored).cmp(&(right.rank() >> ignored))).filter(|order| order.is_ne())
    }

    #[inline(never)]
    fn compare_walked(&self, left: &[u8], right: &[u8], mut start: usize) -> Ordering {
        let follows = |text: &[u8], at: usize| at < text.len() && self.entry(utf8::decode(text, at).0).follows;
        while start > 0 && (follows(left, start) || follows(right, start)) {
            start = utf8::decode_before(left, start).1;
        }
        let (mut left_weights, mut right_weights) =
            (Primaries::new(self, left, start), Primaries::new(self, right, start));
        while let (Ok(left_weight), Ok(right_weight)) = (left_weights.next(self), right_weights.next(self)) {
            if left_weight != right_weight {
                return left_weight.cmp(&right_weight);
            }
            if left_weight == 0 {
                break;
            }
        }
        self.compare_keys(left, right)
    }

    #[inline(never)]
    fn compare_keys(&self, left: &[u8], right: &[u8]) -> Ordering {
        KeyWriter::with(|KeyWriter { bytes, scratch }| {
            self.write_key(left, scratch, bytes);
            let split = bytes.len();
            self.write_key(right, scratch, bytes);
            let (left, right) = bytes.as_slice().split_at(split);
            left.cmp(right)
        })
    }
}

/// The primary weights of a string that count at the primary level.
struct Primaries<'a> {
    walker: Walker<'a>,
    /// The rest of the current unit, last first.
    pending: SmallVec<[u32; 8]>,
}

impl<'a> Primaries<'a> {
    #[inline]
    fn new(table: &'a Weighted, text: &'a [u8], start: usize) -> Self {
        Self { walker: Walker::new(table, text, start), pending: SmallVec::new() }
    }

    /// The next weight, or zero at the end.
    #[inline]
    fn next(&mut self, table: &Weighted) -> Result<u32, Leftover> {
        loop {
            if let Some(weight) = self.pending.pop() {
                return Ok(weight);
            }
            let Some((elements, _)) = self.walker.next()? else { return Ok(0) };
            for &element in elements.iter().rev() {
                if element.primary != 0 && !table.settings.is_variable(element) {
                    self.pending.push(element.primary);
                }
            }
        }
    }
}

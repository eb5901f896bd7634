//! Comparison in two steps: find the first difference, then decide there.

use std::cmp::Ordering;

use crate::simd::{Padded, Vectors};

/// An order on strings that starts from their first difference.
pub(crate) trait Order {
    /// Whether ASCII letters that differ only in case are no difference.
    const FOLDS: bool;

    /// The order of strings that begin with these ASCII characters, or equal if those do not decide it. It must not
    /// branch on its arguments.
    fn guess(&self, left: u8, right: u8) -> Ordering;

    /// The order of two strings that first differ at `at`.
    fn decide(&self, left: &[u8], right: &[u8], at: usize) -> Ordering;

    #[inline(always)]
    fn compare(&self, vectors: impl Vectors, left: Padded<'_>, right: Padded<'_>) -> Ordering {
        let at =
            if Self::FOLDS { vectors.mismatch::<true>(left, right) } else { vectors.mismatch::<false>(left, right) };
        self.decide(left.text(), right.text(), at)
    }
}

/// `UTF8_BINARY`.
pub(crate) struct Bytes;

impl Order for Bytes {
    const FOLDS: bool = false;

    #[inline(always)]
    fn guess(&self, left: u8, right: u8) -> Ordering {
        left.cmp(&right)
    }

    #[inline(always)]
    fn decide(&self, left: &[u8], right: &[u8], at: usize) -> Ordering {
        left.get(at).cmp(&right.get(at))
    }
}

//! Compares two columns row by row.

use super::strings::{Layout, Strings, between};
use crate::collation::{Collation, Engine};
use crate::error::{Error, Result};
use crate::simd::{self, Kernel, Vectors};

impl Collation {
    /// Writes -1, 0 or 1 as each row of `left` sorts before, with or after that of `right`. Nulls sort first and
    /// equal each other.
    pub fn compare_batch(&self, left: &Strings<'_>, right: &Strings<'_>, orders: &mut [i8]) -> Result<()> {
        if left.len() != right.len() {
            return Err(Error::InvalidArgument(format!("left has {} rows, but right has {}", left.len(), right.len())));
        }
        left.check_results(orders.len())?;
        simd::dispatch(CompareRows { collation: self, left, right, orders });
        Ok(())
    }
}

struct CompareRows<'a> {
    collation: &'a Collation,
    left: &'a Strings<'a>,
    right: &'a Strings<'a>,
    orders: &'a mut [i8],
}

impl Kernel for CompareRows<'_> {
    type Output = ();

    #[inline(always)]
    fn run(self, vectors: impl Vectors) {
        let Self { collation, left, right, orders } = self;
        // A pair takes a few nanoseconds, so the commonest layout gets loops with no decision left in them.
        if let (
            Layout::Offsets(left_offsets, left_bytes),
            Layout::Offsets(right_offsets, right_bytes),
            None,
            None,
            false,
        ) = (&left.layout, &right.layout, left.validity, right.validity, collation.trims())
        {
            let rows = left_offsets.windows(2).zip(right_offsets.windows(2)).map(|(left, right)| {
                let left = between(left_bytes, left[0] as usize, left[1] as usize);
                (left, between(right_bytes, right[0] as usize, right[1] as usize))
            });
            match collation.engine() {
                Engine::Weighted(table) => {
                    for (order, (left, right)) in orders.iter_mut().zip(rows) {
                        *order = table.compare(vectors, left, right) as i8;
                    }
                    return;
                }
                Engine::Lowercase(table) => {
                    for (order, (left, right)) in orders.iter_mut().zip(rows) {
                        *order = table.compare(vectors, left, right) as i8;
                    }
                    return;
                }
                Engine::Binary => {}
            }
        }
        for (row, order) in orders.iter_mut().enumerate() {
            *order = match (left.get(row), right.get(row)) {
                (Some(left), Some(right)) => collation.compare_with(vectors, left, right),
                (left, right) => left.is_some().cmp(&right.is_some()),
            } as i8;
        }
    }
}

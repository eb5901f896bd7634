//! Compares two columns row by row.

use super::strings::{Layout, Strings, between};
use crate::collation::{Collation, Engine};
use crate::error::{Error, Result};
use crate::order::{Bytes, Order};
use crate::simd::{self, Kernel, Vectors};

/// As many rows as a byte can number.
const GROUP: usize = 256;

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
            let (left, right) = ((*left_offsets, *left_bytes), (*right_offsets, *right_bytes));
            return match collation.engine() {
                Engine::Weighted(table) => compare_adjacent(&**table, vectors, left, right, orders),
                Engine::Lowercase(table) => compare_adjacent(&**table, vectors, left, right, orders),
                Engine::Binary => compare_adjacent(&Bytes, vectors, left, right, orders),
            };
        }
        for (row, order) in orders.iter_mut().enumerate() {
            *order = match (left.get(row), right.get(row)) {
                (Some(left), Some(right)) => collation.compare_with(vectors, left, right),
                (left, right) => left.is_some().cmp(&right.is_some()),
            } as i8;
        }
    }
}

/// Takes rows a group at a time. Most unequal strings differ in their first character, so one pass decides what ASCII
/// first characters can and lists the other rows, without a branch to mispredict. A second pass compares those in full.
#[inline(always)]
fn compare_adjacent(
    table: &impl Order,
    vectors: impl Vectors,
    (left_offsets, left_bytes): (&[i32], &[u8]),
    (right_offsets, right_bytes): (&[i32], &[u8]),
    orders: &mut [i8],
) {
    let (mut undecided, mut guesses) = ([0; GROUP], true);
    for (number, orders) in orders.chunks_mut(GROUP).enumerate() {
        let rows = number * GROUP..number * GROUP + orders.len() + 1;
        let (left_offsets, right_offsets) = (&left_offsets[rows.clone()], &right_offsets[rows]);
        // Guessing is a waste on another script or a shared start, but the data may change.
        let mut count = orders.len();
        if guesses || number % 16 == 0 {
            count =
                guess_group(table, (left_offsets, left_bytes), (right_offsets, right_bytes), orders, &mut undecided);
            guesses = count < orders.len() / 2;
        }
        let is_all = count == orders.len();
        for (place, &listed) in undecided[..count].iter().enumerate() {
            let row = if is_all { place } else { usize::from(listed) };
            let left = between(left_bytes, left_offsets[row] as usize, left_offsets[row + 1] as usize);
            let right = between(right_bytes, right_offsets[row] as usize, right_offsets[row + 1] as usize);
            orders[row] = table.compare(vectors, left, right) as i8;
        }
    }
}

/// Lists the rows whose first bytes decide nothing, and gives their number.
#[inline(never)]
fn guess_group(
    table: &impl Order,
    (left_offsets, left_bytes): (&[i32], &[u8]),
    (right_offsets, right_bytes): (&[i32], &[u8]),
    orders: &mut [i8],
    undecided: &mut [u8; GROUP],
) -> usize {
    const NO_GUESS: u8 = 0x80;
    let first_byte = |offsets: &[i32], bytes: &[u8], row: usize| {
        let (start, end) = (offsets[row], offsets[row + 1]);
        bytes.get(start as u32 as usize).filter(|_| start != end).copied().unwrap_or(NO_GUESS)
    };
    let (left_offsets, right_offsets) = (&left_offsets[..orders.len() + 1], &right_offsets[..orders.len() + 1]);
    let mut count = 0;
    for (row, order) in orders.iter_mut().enumerate() {
        let (left, right) = (first_byte(left_offsets, left_bytes, row), first_byte(right_offsets, right_bytes, row));
        *order = table.guess(left, right) as i8 & !((left | right) as i8 >> 7);
        undecided[count % GROUP] = row as u8;
        count += usize::from(*order == 0);
    }
    count
}

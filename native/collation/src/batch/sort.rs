//! Sorts a column by making each key once and sorting slices of the keys as numbers.

use super::strings::Strings;
use crate::collation::Collation;
use crate::error::Result;
use crate::keys::SortKeys;

/// The key bytes in one item. Below them are the count of bytes left (capped one above this) and the row.
const SLICE: usize = 11;

impl Collation {
    /// Writes the row numbers in ascending order. Nulls come first, and equal strings keep their order.
    pub fn sort(&self, strings: &Strings<'_>, permutation: &mut [u32]) -> Result<()> {
        strings.check_results(permutation.len())?;
        let mut keys = SortKeys::default();
        self.sort_keys(strings, &mut keys);
        let (nulls, mut items): (Vec<u128>, _) =
            (0..strings.len() as u128).partition(|&row| strings.get(row as usize).is_none());
        sort_items(&keys, &mut items);
        permutation.iter_mut().zip(nulls.iter().chain(&items)).for_each(|(row, &item)| *row = item as u32);
        Ok(())
    }
}

/// Sorts by the first slice in which the keys differ, then each run of ties by the next.
fn sort_items(keys: &SortKeys, items: &mut [u128]) {
    let key = |item: u128, depth: usize| &keys.get(item as u32 as usize)[depth..];
    // A list instead of recursion, since keys can be long and a host's stack short.
    let mut pending = vec![(items, 0)];
    while let Some((items, mut depth)) = pending.pop() {
        let Some(&first) = items.first() else { continue };
        let mut shared = key(first, depth);
        for &item in &items[1..] {
            if shared.len() < SLICE / 2 {
                shared = &[];
                break;
            }
            let key = key(item, depth);
            if !key.starts_with(shared) {
                shared = &shared[..shared.iter().zip(key).take_while(|(left, right)| left == right).count()];
            }
        }
        depth += shared.len();

        for item in items.iter_mut() {
            *item = slice(key(*item, depth)) | u128::from(*item as u32);
        }
        items.sort_unstable();
        let ties = items.chunk_by_mut(|left, right| left >> 32 == right >> 32);
        let unfinished = |tie: &&mut [u128]| tie.len() > 1 && usize::from((tie[0] >> 32) as u8) > SLICE;
        pending.extend(ties.filter(unfinished).map(|tie| (tie, depth + SLICE)));
    }
}

#[inline]
fn slice(key: &[u8]) -> u128 {
    let bytes = key.first_chunk().copied().unwrap_or_else(|| {
        let mut bytes = [0; 16];
        bytes[..key.len()].copy_from_slice(key);
        bytes
    });
    u128::from_be_bytes(bytes) >> 40 << 40 | (key.len().min(SLICE + 1) as u128) << 32
}

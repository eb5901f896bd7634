//! Copies strings by their keys in whole vectors, which needs neither a call nor a branch on each length.

use arrow_array::{Array, BinaryArray};

use super::accelerated;

/// The most that is copied for a string without looking at its length.
const WIDEST: usize = 32;

pub(crate) struct Gatherer {
    /// Where each string starts in `bytes`, and its length. Empty if the strings lie in slots.
    spans: Vec<[u32; 2]>,
    /// Either all strings and `WIDEST` bytes of padding, or a slot of `width` bytes for each, whose last is the length.
    bytes: Vec<u8>,
    width: usize,
    longest: usize,
}

fn longest(values: &BinaryArray) -> usize {
    values.offsets().lengths().max().unwrap_or(0)
}

impl Gatherer {
    pub fn new(values: &BinaryArray) -> Self {
        let spans = values.value_offsets().windows(2).map(|ends| [ends[0] as u32, (ends[1] - ends[0]) as u32]);
        let (bytes, longest) = ([values.value_data(), &[0; WIDEST]].concat(), longest(values));
        Self { spans: spans.chain([[0, 0]]).collect(), bytes, width: longest.next_power_of_two(), longest }
    }

    /// Takes longer to make, but then gathers a short string with one load.
    pub fn for_reuse(values: &BinaryArray) -> Self {
        let longest = longest(values);
        let width = (longest + 1).next_power_of_two().max(8);
        if width > WIDEST {
            return Self::new(values);
        }
        let mut bytes = vec![0; (values.len() + 1) * width];
        for (slot, value) in bytes.chunks_exact_mut(width).zip(values.iter().map(Option::unwrap_or_default)) {
            slot[..value.len()].copy_from_slice(value);
            slot[width - 1] = value.len() as u8;
        }
        Self { spans: Vec::new(), bytes, width, longest }
    }

    /// The spare capacity with which [`Self::gather`] need not allocate.
    pub fn room(&self, keys: &[i32]) -> usize {
        match self.longest {
            ..=WIDEST => keys.len() * self.longest + WIDEST,
            _ => keys.iter().map(|key| entry(&self.spans, *key)[1] as usize).sum::<usize>() + WIDEST,
        }
    }

    /// Appends the string for each key to `output`, and replaces the key with the offset at which its string ends.
    pub fn gather(&self, keys: &mut [i32], output: &mut Vec<u8>) {
        output.reserve(self.room(keys));
        let (target, start) = (output.as_mut_ptr(), output.len());
        // SAFETY: there is room for all the strings and `WIDEST` more bytes, and each is written before the length grows.
        unsafe {
            let end = match (self.spans.is_empty(), self.width) {
                (true, 8) => self.copy_slots::<8>(keys, target, start),
                (true, 16) => self.copy_slots::<16>(keys, target, start),
                (true, _) => self.copy_slots::<WIDEST>(keys, target, start),
                (false, ..=16) => self.copy_spans::<16, false>(keys, target, start),
                (false, ..=WIDEST) => self.copy_spans::<WIDEST, false>(keys, target, start),
                (false, _) => self.copy_spans::<WIDEST, true>(keys, target, start),
            };
            output.set_len(end);
        }
    }

    /// # Safety
    /// `target` must have the room from `end` on. The next string overwrites each copy's excess.
    unsafe fn copy_slots<const WIDTH: usize>(&self, keys: &mut [i32], target: *mut u8, mut end: usize) -> usize {
        let slots = self.bytes.as_chunks::<WIDTH>().0;
        accelerated(
            #[inline(always)]
            move || {
                for key in keys {
                    let slot = entry(slots, *key);
                    // SAFETY: the copy passes the end of the string by at most `WIDEST` bytes.
                    unsafe { target.add(end).cast::<[u8; WIDTH]>().write(*slot) };
                    end += usize::from(slot[WIDTH - 1]);
                    *key = end as i32;
                }
                end
            },
        )
    }

    /// # Safety
    /// As for slots. Unless they `ARE_LONG`, no string may be longer than `WIDTH`.
    unsafe fn copy_spans<const WIDTH: usize, const ARE_LONG: bool>(
        &self,
        keys: &mut [i32],
        target: *mut u8,
        mut end: usize,
    ) -> usize {
        let (spans, source) = (&self.spans[..], self.bytes.as_ptr());
        accelerated(
            #[inline(always)]
            move || {
                for key in keys {
                    let (&[start, length], mut done) = (entry(spans, *key), 0);
                    while done == 0 || (ARE_LONG && done < length as usize) {
                        // SAFETY: a step passes the end of the string by at most `WIDEST` bytes, which both the
                        // source's padding and the room allow for.
                        unsafe {
                            source.add(start as usize + done).copy_to_nonoverlapping(target.add(end + done), WIDTH)
                        };
                        done += WIDTH;
                    }
                    end += length as usize;
                    *key = end as i32;
                }
                end
            },
        )
    }
}

/// The last entry is an empty string, for keys that are out of range.
#[inline(always)]
fn entry<T>(entries: &[T], key: i32) -> &T {
    &entries[(key as u32 as usize).min(entries.len() - 1)]
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;

    use super::*;

    #[test]
    fn strings_of_every_greatest_length_are_gathered() {
        let mut random = StdRng::seed_from_u64(6);
        for longest in 0..100 {
            let strings: Vec<Vec<u8>> =
                (0..=longest).map(|length| (0..length).map(|_| random.random()).collect()).collect();
            let keys: Vec<i32> = (0..50).map(|_| random.random_range(0..=longest)).chain([longest; 3]).collect();
            let expected = BinaryArray::from_iter_values(keys.iter().map(|key| &strings[*key as usize]));
            let values = BinaryArray::from_iter_values(&strings);
            for gatherer in [Gatherer::new(&values), Gatherer::for_reuse(&values)] {
                let (mut ends, mut bytes) = (keys.clone(), Vec::new());
                gatherer.gather(&mut ends, &mut bytes);
                assert_eq!((&ends[..], &bytes[..]), (&expected.value_offsets()[1..], expected.value_data()));
            }
        }
    }
}

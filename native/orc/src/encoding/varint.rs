//! Integers in groups of seven bits, least significant first.

use crate::simd;

/// How many values beyond those asked for the bulk decoders may overwrite.
pub(crate) const OVERRUN: usize = 8;

const HIGH_BITS: u64 = 0x8080_8080_8080_8080;

#[inline(always)]
pub(crate) fn unzigzag(value: u64) -> i64 {
    (value >> 1) as i64 ^ -((value & 1) as i64)
}

#[inline(always)]
pub(crate) fn with_sign(value: u64, is_signed: bool) -> i64 {
    if is_signed { unzigzag(value) } else { value as i64 }
}

/// Joins the groups in `word`, up to the first byte without a high bit.
#[inline(always)]
fn squeeze(word: u64) -> u64 {
    let ends = !word & HIGH_BITS;
    let word = word & (ends ^ ends.wrapping_sub(1));
    let word = (word & 0x007f_007f_007f_007f) | (word & 0x7f00_7f00_7f00_7f00) >> 1;
    let word = (word & 0x0000_3fff_0000_3fff) | (word & 0x3fff_0000_3fff_0000) >> 2;
    (word & 0x0fff_ffff) | (word >> 32) << 28
}

/// Takes one value off the front; `None`, with nothing taken, if it is cut short or too long.
#[inline(always)]
pub(crate) fn take(bytes: &mut &[u8]) -> Option<u64> {
    let (value, length) = match (bytes.first()?, bytes.first_chunk::<10>()) {
        (byte @ ..0x80, _) => (u64::from(*byte), 1),
        (_, Some(&[ref head @ .., ninth, tenth])) => {
            let word = u64::from_le_bytes(*head);
            if !word & HIGH_BITS != 0 {
                (squeeze(word), (!word & HIGH_BITS).trailing_zeros() as usize / 8 + 1)
            } else if ninth & tenth < 0x80 {
                let top = u64::from(ninth & 0x7f) << 56 | u64::from(tenth & ninth >> 7) << 63;
                (squeeze(word) | top, 9 + usize::from(ninth >> 7))
            } else {
                return None;
            }
        }
        _ => return take_wide(bytes).map(|value| value as u64),
    };
    *bytes = &bytes[length..];
    Some(value)
}

pub(crate) fn take_wide(bytes: &mut &[u8]) -> Option<u128> {
    let mut value = 0;
    for (index, byte) in bytes.iter().take(19).enumerate() {
        value |= u128::from(byte & 0x7f) << (index * 7);
        if *byte < 0x80 {
            *bytes = &bytes[index + 1..];
            return Some(value);
        }
    }
    None
}

/// Takes whole blocks of values that have one byte each, as dictionary keys and lengths often do.
#[inline(always)]
fn take_single_bytes(bytes: &mut &[u8], output: &mut [i64], count: usize, is_signed: bool) -> usize {
    let mut done = 0;
    while done < count
        && let (Some(block), found) = (bytes.first_chunk::<72>(), (count - done).min(64))
        && simd::high_bits(block).trailing_zeros() as usize >= found
    {
        let slots = output[done..][..found.next_multiple_of(OVERRUN)].as_chunks_mut::<OVERRUN>().0;
        for (slots, bytes) in slots.iter_mut().zip(block.as_chunks::<OVERRUN>().0) {
            *slots = std::array::from_fn(|index| with_sign(bytes[index].into(), is_signed));
        }
        (done, *bytes) = (done + found, &bytes[found..]);
    }
    done
}

/// Takes up to `count` values, and returns how many. Stops near the end of the bytes, or near a value that has more
/// than eight. Where values end is found for 64 bytes at once, so that no branch depends on their lengths.
#[inline(always)]
pub(crate) fn take_short(bytes: &mut &[u8], output: &mut [i64], count: usize, is_signed: bool) -> usize {
    let first = take_single_bytes(bytes, output, count, is_signed);
    let mut done = first;
    while done < count
        && let Some(block) = bytes.first_chunk::<72>()
    {
        let continued = simd::high_bits(block);
        if [1, 2, 4].iter().fold(continued, |run, shift| run & run >> shift) != 0 {
            break;
        }
        let found = (continued.count_zeros() as usize).min(count - done);
        let all_starts = !continued << 1 | 1;
        let mut starts = all_starts;
        for slots in output[done..][..found.next_multiple_of(OVERRUN)].as_chunks_mut::<OVERRUN>().0 {
            for slot in slots {
                let start = starts.trailing_zeros() as usize;
                *slot = i64::from_le_bytes(block[start..start + 8].try_into().unwrap_or_default());
                starts &= starts.wrapping_sub(1);
            }
        }
        done += found;
        let length = if done < count {
            64 - continued.leading_ones()
        } else {
            (0..found).fold(all_starts, |starts, _| starts & starts.wrapping_sub(1)).trailing_zeros()
        };
        *bytes = &bytes[length as usize..];
    }
    let words = output[first..][..(done - first).next_multiple_of(4)].iter_mut();
    if is_signed {
        words.for_each(|word| *word = unzigzag(squeeze(*word as u64)));
    } else {
        words.for_each(|word| *word = squeeze(*word as u64) as i64);
    }
    done
}

/// Takes up to `count` values of any length, and returns how many.
#[inline(always)]
pub(crate) fn take_many(bytes: &mut &[u8], output: &mut [i64], count: usize, is_signed: bool) -> usize {
    let mut done = 0;
    while done < count {
        if count - done >= 3 {
            done += take_short(bytes, &mut output[done..], count - done, is_signed);
        }
        for slot in &mut output[done..count.min(done + 32)] {
            let Some(value) = take(bytes) else { return done };
            *slot = with_sign(value, is_signed);
            done += 1;
        }
    }
    done
}

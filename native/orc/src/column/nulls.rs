//! Files store nothing for a null, while Arrow leaves a slot. This opens the slots among bits.

use arrow_buffer::{BooleanBuffer, Buffer, NullBuffer};

/// Puts `bits` into the valid slots, and false into the others.
pub(super) fn spread_bits(bits: BooleanBuffer, nulls: Option<&NullBuffer>) -> BooleanBuffer {
    let Some(nulls) = nulls else { return bits };
    let chunks = bits.bit_chunks();
    let (mut dense, mut waiting, mut waiting_count) = (chunks.iter_padded(), 0_u128, 0);
    let deposit = |mask: u64| {
        let count = mask.count_ones();
        if waiting_count < count {
            waiting |= u128::from(dense.next().unwrap_or(0)) << waiting_count;
            waiting_count += 64;
        }
        let (mut word, mut gaps) = (waiting as u64, !mask);
        (waiting, waiting_count) = (waiting >> count, waiting_count - count);
        while gaps != 0 {
            // Adding the bits from the lowest gap upwards to themselves moves them up by one.
            word = word.wrapping_add(word & (gaps | gaps.wrapping_neg()));
            gaps &= gaps - 1;
        }
        word.to_le()
    };
    let words: Vec<u64> = nulls.inner().bit_chunks().iter_padded().map(deposit).collect();
    BooleanBuffer::new(Buffer::from_vec(words), 0, nulls.len())
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;

    use super::*;

    #[test]
    fn bits_land_in_the_valid_slots() {
        let mut random = StdRng::seed_from_u64(3);
        for length in 1..300 {
            let share = *[0.0, 0.1, 0.5, 0.99, 1.0].choose(&mut random).unwrap();
            let nulls: NullBuffer = (0..length).map(|_| random.random_bool(share)).collect();
            let rank = |slot: usize| nulls.iter().take(slot).filter(|is_valid| *is_valid).count();
            let bits: BooleanBuffer = (0..rank(length)).map(|_| random.random::<bool>()).collect();
            let expected: BooleanBuffer =
                (0..length).map(|slot| nulls.is_valid(slot) && bits.value(rank(slot))).collect();
            assert_eq!(spread_bits(bits, Some(&nulls)), expected);
        }
    }
}

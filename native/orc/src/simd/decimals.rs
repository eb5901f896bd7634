//! Widens 64-bit decimals, giving back the trailing zeros that writers drop.

const POWERS_OF_TEN: [i64; 32] = {
    let (mut powers, mut exponent) = ([1; 32], 1);
    while exponent <= 18 {
        powers[exponent] = powers[exponent - 1] * 10;
        exponent += 1;
    }
    powers
};

/// Appends `values`, each brought from its own scale to `scale`. Declines if that might divide or overflow.
#[inline(always)]
pub(crate) fn append_scaled(values: &[i64], scales: &[i64], scale: i64, output: &mut Vec<i128>) -> bool {
    // This is at least the most digits that any value lacks.
    let lacking = scales.iter().fold(0, |bits, given| bits | scale.wrapping_sub(*given) as u64);
    if lacking > 18 {
        return false;
    }
    let done = output.len();
    #[cfg(target_arch = "x86_64")]
    if super::has_avx2() {
        let are_small = || values.iter().fold(0, |bits, value| bits | value.wrapping_add(1 << 31)) >> 32 == 0;
        if lacking == 0 || (lacking < 8 && are_small()) {
            // SAFETY: the processor has AVX2.
            unsafe { avx2::append(values.as_chunks().0, scales.as_chunks().0, (lacking > 0).then_some(scale), output) };
        }
    }
    let rest = values.iter().zip(scales).skip(output.len() - done);
    output.extend(
        rest.map(|(value, given)| i128::from(*value) * i128::from(POWERS_OF_TEN[(scale - given) as usize & 31])),
    );
    true
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;

    /// If there is a `scale`, values must fit in 32 bits and lack fewer than 8 digits.
    #[target_feature(enable = "avx2")]
    pub fn append(values: &[[i64; 4]], scales: &[[i64; 4]], scale: Option<i64>, output: &mut Vec<i128>) {
        let count = values.len().min(scales.len()) * 4;
        output.reserve(count);
        let powers = _mm256_setr_epi32(1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000);
        // SAFETY: the array has the size of a vector.
        let load = |numbers: &[i64; 4]| unsafe { _mm256_loadu_si256(numbers.as_ptr().cast()) };
        for ((values, scales), slots) in values.iter().zip(scales).zip(output.spare_capacity_mut().chunks_exact_mut(4))
        {
            let mut values = load(values);
            if let Some(scale) = scale {
                let lacking = _mm256_sub_epi64(_mm256_set1_epi64x(scale), load(scales));
                values = _mm256_mul_epi32(values, _mm256_permutevar8x32_epi32(powers, lacking));
            }
            let values = _mm256_permute4x64_epi64::<0b11_01_10_00>(values);
            let signs = _mm256_cmpgt_epi64(_mm256_setzero_si256(), values);
            // SAFETY: each store fills two of the four slots.
            unsafe {
                _mm256_storeu_si256(slots.as_mut_ptr().cast(), _mm256_unpacklo_epi64(values, signs));
                _mm256_storeu_si256(slots.as_mut_ptr().add(2).cast(), _mm256_unpackhi_epi64(values, signs));
            }
        }
        // SAFETY: that many slots were reserved and filled.
        unsafe { output.set_len(output.len() + count) };
    }
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;

    use super::*;

    #[test]
    fn values_of_any_size_get_their_zeros_back() {
        let mut random = StdRng::seed_from_u64(8);
        for (bits, most) in [8, 31, 32, 33, 64].into_iter().flat_map(|bits| [0, 2, 7, 15].map(|most| (bits, most))) {
            let values: Vec<i64> = (0..23).map(|_| random.random::<i64>() >> (64 - bits)).collect();
            let scales: Vec<i64> = (0..23).map(|_| 20 - random.random_range(0..=most)).collect();
            let mut output = vec![7];
            assert!(append_scaled(&values, &scales, 20, &mut output));
            let expected =
                values.iter().zip(&scales).map(|(value, given)| i128::from(*value) * 10_i128.pow(20 - *given as u32));
            assert_eq!(output, [7].into_iter().chain(expected).collect::<Vec<_>>());
        }
        assert!(!append_scaled(&[1], &[3], 2, &mut Vec::new()));
    }
}

//! Vector kernels, chosen at run time, each with a portable counterpart. The crate's only unsafe code is here.
#![allow(unsafe_code)]

mod decimals;
mod gather;
mod spread;
mod strings;
mod unpack;

pub(crate) use decimals::append_scaled;
pub(crate) use gather::Gatherer;
pub(crate) use spread::spread;
pub(crate) use strings::{byte_array, dictionary_array, offset_buffer};
pub(crate) use unpack::unpack;

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn has_avx2() -> bool {
    static FOUND: std::sync::LazyLock<bool> = std::sync::LazyLock::new(|| {
        std::env::var_os("CRAMPON_PORTABLE").is_none()
            && is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("lzcnt")
            && is_x86_feature_detected!("popcnt")
    });
    *FOUND
}

/// Runs `work`, compiled a second time for AVX2 as far as it is inlined.
#[inline(always)]
pub(crate) fn accelerated<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if has_avx2() {
        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
        fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        // SAFETY: the processor has these features.
        return unsafe { with_avx2(work) };
    }
    work()
}

/// The high bit of each of the first 64 bytes.
#[inline(always)]
pub(crate) fn high_bits(block: &[u8; 72]) -> u64 {
    #[cfg(target_arch = "x86_64")]
    return block.as_chunks::<16>().0.iter().rev().fold(0, |bits, bytes| {
        use std::arch::x86_64::{_mm_loadu_si128, _mm_movemask_epi8};
        // SAFETY: every x86-64 processor has SSE2, and the load is of the 16 bytes of `bytes`.
        bits << 16 | unsafe { _mm_movemask_epi8(_mm_loadu_si128(bytes.as_ptr().cast())) } as u64
    });
    #[cfg(not(target_arch = "x86_64"))]
    portable_high_bits(block)
}

#[cfg(any(test, not(target_arch = "x86_64")))]
#[inline(always)]
fn portable_high_bits(block: &[u8; 72]) -> u64 {
    block.as_chunks::<8>().0[..8].iter().rev().fold(0, |bits, bytes| {
        bits << 8 | (u64::from_le_bytes(*bytes) & 0x8080_8080_8080_8080).wrapping_mul(0x0002_0408_1020_4081) >> 56
    })
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;

    #[test]
    fn high_bits_are_found_by_both_routes() {
        let mut random = StdRng::seed_from_u64(1);
        for _ in 0..100 {
            let block: [u8; 72] = std::array::from_fn(|_| random.random());
            let expected = (0..64).map(|index| u64::from(block[index] >> 7) << index).sum::<u64>();
            assert_eq!([super::high_bits(&block), super::portable_high_bits(&block)], [expected; 2]);
        }
    }
}

//! The buffers of the batch being decoded, and their charge to the memory budget.

use arrow_buffer::{ArrowNativeType, NullBuffer, ScalarBuffer};
use crampon_host::limits::{batch_ceiling, row_too_large};
use crampon_host::{Cancellation, Host, Reservation, Result};

use crate::damaged;
use crate::encoding::Integers;
use crate::simd::spread;
use crate::source::cannot_allocate;

/// The budget is shared between threads, so it is not asked about less than this.
const GRAIN: u64 = 16 << 10;

pub(crate) struct Meter {
    used: u64,
    ceiling: u64,
    has_several_rows: bool,
    memory: Reservation,
    cancellation: Cancellation,
}

impl Meter {
    pub fn new(host: &Host) -> Result<Self> {
        let (memory, cancellation) = (host.budget.reserve(0)?, host.cancellation.clone());
        Ok(Self { used: 0, ceiling: u64::MAX, has_several_rows: false, memory, cancellation })
    }

    pub fn begin_batch(&mut self, rows: u64) {
        (self.ceiling, self.has_several_rows) = (batch_ceiling(rows), rows > 1);
    }

    /// Gives up early on a batch that can be tried with fewer rows. A single row's length may be mere damage.
    pub fn foresee(&self, bytes: usize) -> Result<()> {
        if self.has_several_rows && self.used + bytes as u64 > self.ceiling { Err(row_too_large()) } else { Ok(()) }
    }

    pub fn charge(&mut self, bytes: usize) -> Result<()> {
        self.used += bytes as u64;
        if self.used > self.memory.bytes() {
            self.check_cancellation()?;
            if self.used > self.ceiling {
                return Err(row_too_large());
            }
            self.memory.resize(self.used.next_multiple_of(GRAIN))?;
        }
        Ok(())
    }

    pub fn check_cancellation(&self) -> Result<()> {
        self.cancellation.check()
    }

    /// Gives everything back, once the batch belongs to the caller.
    pub fn release(&mut self) -> Result<()> {
        self.used = 0;
        self.memory.resize(0)
    }
}

#[derive(Default)]
pub(super) struct Output<T> {
    pub values: Vec<T>,
    /// What the last batch needed. Allocating that at once saves copying as the next one grows.
    capacity: usize,
}

impl<T: ArrowNativeType> Output<T> {
    /// The values, with room for `count` more.
    pub fn room(&mut self, count: usize, meter: &mut Meter) -> Result<&mut Vec<T>> {
        meter.charge(count * size_of::<T>())?;
        let count = if self.values.is_empty() && count > 0 { count.max(self.capacity) } else { count };
        self.values.try_reserve(count).map_err(|_| cannot_allocate(count * size_of::<T>()))?;
        Ok(&mut self.values)
    }

    pub fn take(&mut self) -> Vec<T> {
        let length = self.values.len();
        if length > self.capacity || length < self.capacity / 2 {
            self.capacity = length + length / 16;
        }
        std::mem::take(&mut self.values)
    }

    /// Takes the values, with a slot added for each null.
    pub fn finish(&mut self, nulls: Option<&NullBuffer>, meter: &mut Meter) -> Result<ScalarBuffer<T>> {
        self.add_nulls(nulls, T::default(), meter)?;
        Ok(self.take().into())
    }

    /// Each null's slot gets the next value, or `last` if there is none.
    pub fn add_nulls(&mut self, nulls: Option<&NullBuffer>, last: T, meter: &mut Meter) -> Result<()> {
        if let Some(nulls) = nulls {
            let values = self.room(nulls.null_count(), meter)?;
            values.resize(values.len() + nulls.null_count(), last);
            spread(values, nulls);
        }
        Ok(())
    }
}

/// Turns a stream of lengths into offsets.
pub(super) struct Offsets {
    pub lengths: Integers,
    starts: Output<i32>,
    end: u64,
}

impl Offsets {
    pub fn new(lengths: Integers) -> Self {
        Self { lengths, starts: Output::default(), end: 0 }
    }

    /// Returns the sum of the lengths.
    pub fn read(&mut self, count: usize, meter: &mut Meter) -> Result<usize> {
        let (starts, before) = (self.starts.room(count, meter)?, self.end);
        self.lengths.read(
            count,
            #[inline(always)]
            |lengths| {
                let mut end = self.end;
                self.end += sum(lengths)?;
                starts.extend(lengths.iter().map(move |length| {
                    let start = end;
                    end += *length as u64;
                    start as i32
                }));
                Ok(())
            },
        )?;
        Ok((self.end - before) as usize)
    }

    /// Returns the sum of the lengths.
    pub fn skip(&mut self, count: usize) -> Result<usize> {
        let mut total = 0;
        self.lengths.read(
            count,
            #[inline(always)]
            |lengths| sum(lengths).map(|sum| total += sum),
        )?;
        Ok(total as usize)
    }

    /// Whether the batch has outgrown its offsets. Skipping the values first shows if that is only damage.
    pub fn has_overflowed(&self) -> bool {
        self.end > i32::MAX as u64
    }

    pub fn finish(&mut self, nulls: Option<&NullBuffer>, meter: &mut Meter) -> Result<ScalarBuffer<i32>> {
        let end = std::mem::take(&mut self.end) as i32;
        self.starts.room(1, meter)?.push(end);
        self.starts.add_nulls(nulls, end, meter)?;
        Ok(self.starts.take().into())
    }
}

#[inline(always)]
fn sum(lengths: &[i64]) -> Result<u64> {
    let (sum, bits) =
        lengths.iter().fold((0, 0), |(sum, bits), length| (length.wrapping_add(sum), bits | *length as u64));
    if bits > i32::MAX as u64 { Err(damaged("a length is impossibly large")) } else { Ok(sum as u64) }
}

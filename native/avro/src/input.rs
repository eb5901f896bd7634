//! Avro's binary encoding of numbers and byte strings.

/// The bytes not yet read. `None` means that they are malformed or have run out.
pub struct Input<'a>(pub &'a [u8]);

impl<'a> Input<'a> {
    /// Reads so many bytes.
    #[inline]
    pub fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        self.0.split_off(..length)
    }

    /// Reads an int or a long.
    #[inline]
    pub fn long(&mut self) -> Option<i64> {
        let mut zigzag = 0;
        for (index, byte) in self.0.iter().take(10).enumerate() {
            zigzag |= u64::from(byte & 0x7f) << (7 * index);
            if *byte < 0x80 {
                self.0 = &self.0[index + 1..];
                return Some((zigzag >> 1) as i64 ^ -((zigzag & 1) as i64));
            }
        }
        None
    }

    /// Reads a number that must not be negative.
    #[inline]
    pub fn size(&mut self) -> Option<usize> {
        self.long()?.try_into().ok()
    }

    /// Reads a string or bytes.
    #[inline]
    pub fn bytes(&mut self) -> Option<&'a [u8]> {
        self.size().and_then(|length| self.take(length))
    }

    /// Reads the number of items in the next run of an array or a map, which is zero at its end.
    #[inline]
    pub fn run(&mut self) -> Option<usize> {
        let count = self.long()?;
        if count < 0 {
            // The run's size in bytes.
            self.size()?;
        }
        count.unsigned_abs().try_into().ok()
    }
}

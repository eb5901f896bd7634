//! Sort keys in ICU's format: the primary weights, with repeated lead bytes left out, then the other levels.

use super::levels::{self, Cursor, Step};
use super::quick::KeyWord;
use super::walk::Walker;
use super::{Leftover, Weighted};
use crate::keys::{self, KeyBytes};
use crate::reference::{Element, Strength};
use crate::utf8;

/// What ends a run of primary weights with one compressible lead byte, before a lower or a higher weight.
const BEFORE_LOWER: u8 = 0x03;
const BEFORE_HIGHER: u8 = 0xFF;

/// The quick route reserves room for the worst case, which would be wasteful for a longer string.
const LONGEST_QUICK: usize = 1 << 13;

/// Working space that is kept from one key to the next.
#[derive(Debug, Default)]
pub(crate) struct KeyScratch {
    /// For each character with an uncommon weight: the number of elements before it, and its code point.
    uncommon: Vec<(u16, u16)>,
    elements: Vec<Element>,
    steps: Vec<Step>,
}

impl KeyScratch {
    /// The bytes that it holds on to.
    pub(crate) fn size(&self) -> usize {
        self.elements.capacity() * size_of::<Element>() + self.steps.capacity() * size_of::<Step>()
    }
}

impl Weighted {
    #[inline]
    pub(crate) fn write_key(&self, text: &[u8], scratch: &mut KeyScratch, key: &mut KeyBytes) {
        if self.write_quick(text, scratch, key).is_none() && self.write_walked(text, scratch, key).is_err() {
            key.extend(&self.leave_to_reference().sort_key(&String::from_utf8_lossy(text)));
        }
    }

    /// The key's first eight bytes, if they are all primary and the quick table has them.
    pub(crate) fn quick_prefix(&self, text: &[u8]) -> Option<u64> {
        let mut room = [0; 24];
        let (mut key, mut group, mut at) = (Cursor { room: &mut room, length: 0 }, 0, 0);
        while at < text.len() {
            let index;
            (index, at) = utf8::decode_basic(text, at);
            let word = Some(self.quick.key(index)).filter(|word| !word.is_missing())?;
            // Only now is it certain that no contraction changes the characters so far.
            if key.length >= 8 {
                break;
            }
            write_word(word, &mut group, &mut key)?;
        }
        (key.length >= 8).then(|| keys::prefix_of(&room))
    }

    #[inline]
    fn write_quick(&self, text: &[u8], scratch: &mut KeyScratch, bytes: &mut KeyBytes) -> Option<()> {
        const _: () = assert!(LONGEST_QUICK * KeyWord::MOST_ELEMENTS <= u16::MAX as usize);
        if text.len() > LONGEST_QUICK || self.settings.strength == Strength::Identical {
            return None;
        }
        if scratch.uncommon.len() <= text.len() {
            scratch.uncommon.resize(text.len() + 1, (0, 0));
        }
        let uncommon = scratch.uncommon.as_mut_slice();
        let mut key = Cursor { room: bytes.room(text.len() * (KeyWord::MOST_BYTES + 2) + 8), length: 0 };
        let (mut at, mut group, mut elements, mut found) = (0, 0, 0, 0);
        while at < text.len() {
            let index;
            (index, at) = utf8::decode_basic(text, at);
            let word = self.quick.key(index);
            if word.is_missing() {
                return None;
            }
            write_word(word, &mut group, &mut key)?;
            // Stored always and kept sometimes, because accents and capitals are too irregular to branch on.
            uncommon[found] = (elements as u16, index);
            found += usize::from(word.is_uncommon());
            elements += word.elements();
        }
        let length = key.length;
        bytes.keep(length);

        scratch.steps.clear();
        let mut done = 0;
        for &(before, index) in &uncommon[..found] {
            let mut commons = usize::from(before) - done;
            let own = self.entry(index).elements();
            done += commons + own.len();
            for &element in own {
                scratch.steps.push(Step { commons: std::mem::take(&mut commons), element, shifted: false });
            }
        }
        self.write_levels(&scratch.steps, elements - done, elements, bytes);
        Some(())
    }

    #[inline(never)]
    fn write_walked(&self, text: &[u8], scratch: &mut KeyScratch, key: &mut KeyBytes) -> Result<(), Leftover> {
        if self.settings.strength == Strength::Identical {
            return Err(Leftover);
        }
        let mut elements = std::mem::take(&mut scratch.elements);
        elements.clear();
        let mut walker = Walker::new(self, text, 0);
        while let Some((unit, _)) = walker.next()? {
            unit.iter().for_each(|&element| elements.push(element));
        }
        self.write_elements(&elements, scratch, key);
        scratch.elements = elements;
        Ok(())
    }

    /// Writes the key of a string with these elements, up to the quaternary level.
    pub(super) fn write_elements(&self, elements: &[Element], scratch: &mut KeyScratch, bytes: &mut KeyBytes) {
        let mut key = Cursor { room: bytes.room(5 * elements.len() + 4), length: 0 };
        let (mut compressed, mut commons, mut after_shifted) = (0u32, 0, false);
        scratch.steps.clear();
        for &element in elements {
            if element.primary != 0 {
                after_shifted = self.settings.is_variable(element);
            } else if after_shifted || element.is_ignorable() {
                continue;
            }
            if !after_shifted && levels::is_common(&self.settings, element) {
                commons += 1;
            } else {
                scratch.steps.push(Step { commons: std::mem::take(&mut commons), element, shifted: after_shifted });
            }
            if after_shifted || element.primary == 0 {
                continue;
            }
            if !element.compressible || u32::from(element.lead()) != compressed >> 24 {
                if compressed != 0 {
                    key.byte(if element.primary < compressed { BEFORE_LOWER } else { BEFORE_HIGHER });
                }
                key.byte(element.lead());
                compressed = if element.compressible { element.primary } else { 0 };
            }
            key.primary(element.primary << 8);
        }
        let length = key.length;
        bytes.keep(length);
        self.write_levels(&scratch.steps, commons, elements.len(), bytes);
    }

    #[inline(always)]
    fn write_levels(&self, steps: &[Step], trailing: usize, elements: usize, bytes: &mut KeyBytes) {
        let mut key = Cursor { room: bytes.room(levels::room_needed(steps.len(), elements)), length: 0 };
        levels::write(&self.settings, steps, trailing, &mut key);
        let length = key.length;
        bytes.keep(length);
    }
}

/// Writes a character's primary bytes. `group` is the compressible lead byte in force, or zero.
#[inline(always)]
fn write_word(word: KeyWord, group: &mut u8, key: &mut Cursor<'_>) -> Option<()> {
    if word.group() != *group {
        if *group != 0 {
            let lead = if word.group() == 0 { word.bytes()[0] } else { word.group() };
            // Script reordering can give two groups one lead byte; telling them apart takes the whole weight.
            if lead == *group {
                return None;
            }
            key.byte(if lead < *group { BEFORE_LOWER } else { BEFORE_HIGHER });
        }
        *group = word.group();
        if *group != 0 {
            key.byte(*group);
        }
    }
    key.room[key.length..key.length + 8].copy_from_slice(&word.bytes());
    key.length += word.length();
    Some(())
}

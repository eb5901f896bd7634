//! One word per character of the Basic Multilingual Plane for each job: comparing, writing keys and searching.
//!
//! A character has words only if it does not depend on what precedes it and begins with a primary weight. Zero means
//! that it has none, or that its block is not filled yet; either way the caller takes the slower route, which fills it.

use std::sync::atomic::{AtomicU64, Ordering};

use super::levels;
use super::table::Entry;
use crate::reference::{CaseFirst, Element, Settings, Strength};
use crate::search::halves;

/// Zeroed memory costs nothing until it is written, so a table is as large as the scripts in use.
type Words = Box<[AtomicU64; 1 << 16]>;

pub(crate) struct QuickTables {
    order: Words,
    key: Words,
    search: Words,
}

impl QuickTables {
    pub(super) fn new() -> Self {
        Self { order: bytemuck::zeroed_box(), key: bytemuck::zeroed_box(), search: bytemuck::zeroed_box() }
    }

    #[inline(always)]
    pub(super) fn order(&self, index: u16) -> OrderWord {
        OrderWord(self.order[usize::from(index)].load(Ordering::Relaxed))
    }

    #[inline(always)]
    pub(super) fn key(&self, index: u16) -> KeyWord {
        KeyWord(self.key[usize::from(index)].load(Ordering::Relaxed))
    }

    /// The character's first two search weights, or one and zero.
    #[inline(always)]
    pub(crate) fn search(&self, index: u16) -> (u32, u32) {
        let word = self.search[usize::from(index)].load(Ordering::Relaxed);
        (word as u32, (word >> 32) as u32)
    }

    pub(super) fn fill(&self, code_point: u32, entry: Entry<'_>, settings: &Settings) {
        let (Ok(index), elements @ [first, ..]) = (u16::try_from(code_point), entry.elements()) else { return };
        if entry.follows || first.primary == 0 || elements.iter().any(|&element| settings.is_variable(element)) {
            return;
        }
        let store = |words: &Words, word: u64| words[usize::from(index)].store(word, Ordering::Relaxed);
        store(&self.order, OrderWord::new(entry, settings).map_or(0, |word| word.0));
        store(&self.key, KeyWord::new(elements, settings).map_or(0, |word| word.0));
        if !halves::is_opaque(code_point, settings) {
            let mut weights = elements.iter().flat_map(|&element| halves::split(element, settings.strength));
            store(&self.search, weights.next().map_or(0, u64::from) | weights.next().map_or(0, u64::from) << 32);
        }
    }
}

/// From the top: the first primary weight (24 bits), flags (8), the accent (16), and the two minor weights (8 each).
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct OrderWord(u64);

impl OrderWord {
    /// What follows the character can change its primary weight.
    const OPEN: u64 = 1 << 32;
    /// It has more than one primary weight.
    const EXPANDS: u64 = 1 << 33;
    /// The accent and minor weights do not tell all about its lower levels.
    const IRREGULAR: u64 = 1 << 34;

    /// Stands for the end of a string, which sorts before any character.
    pub(super) const END: Self = Self(1 << 35);

    fn new(entry: Entry<'_>, settings: &Settings) -> Option<Self> {
        let elements = entry.elements();
        let primary = Some(elements[0].primary).filter(|primary| primary & 0xFF == 0)?;
        let contracts = entry.context().is_some_and(|context| !context.contractions.is_empty());
        // Normalizing can take a tailored accent off its letter and let another mark contract with that instead.
        let open = contracts || entry.fragile || entry.trail_class != 0;
        let expands = elements[1..].iter().any(|element| element.primary != 0);
        let lower = Self::lower_levels(elements, settings).filter(|_| !expands).map_or(Self::IRREGULAR, u64::from);
        let flags = if open { Self::OPEN } else { 0 } | if expands { Self::EXPANDS } else { 0 };
        Some(Self(u64::from(primary) << 32 | flags | lower))
    }

    /// Packs the lower levels of a letter with at most one accent. Strings of such letters can be compared letter by
    /// letter at each level, because an accent is higher than the common weight of any letter that could stand there.
    fn lower_levels(elements: &[Element], settings: &Settings) -> Option<u32> {
        let upper_first = settings.case_first == CaseFirst::Upper;
        let (letter, accent) = match (elements, settings.strength) {
            ([letter, ..], Strength::Primary) => {
                let case = levels::case(settings, *letter).filter(|_| settings.case_level).unwrap_or(0);
                return Some(u32::from(if upper_first { 2 - case.min(2) } else { case }));
            }
            _ if settings.case_level || settings.strength > Strength::Tertiary => return None,
            ([letter], _) => (*letter, None),
            ([letter, accent], _) if accent.secondary > Element::COMMON && !settings.backward_secondary => {
                (*letter, Some(*accent))
            }
            _ => return None,
        };
        let minor = |element: Element| match settings.strength {
            Strength::Tertiary => levels::tertiary_rank(settings, element).filter(|rank| rank & 0xFF == 0),
            _ => Some(0),
        };
        let (accent, accent_minor) = accent.map_or(Some((0, 0)), |accent| Some((accent.secondary, minor(accent)?)))?;
        (letter.secondary == Element::COMMON)
            .then_some(u32::from(accent) << 16 | u32::from(minor(letter)? | accent_minor >> 8))
    }

    #[inline(always)]
    pub(super) fn is_missing(self) -> bool {
        self.0 == 0
    }

    #[inline(always)]
    pub(super) fn primary(self) -> u64 {
        self.0 >> 40
    }

    #[inline(always)]
    pub(super) fn accent(self) -> u16 {
        (self.0 >> 16) as u16
    }

    #[inline(always)]
    pub(super) fn minor(self) -> u16 {
        self.0 as u16
    }

    #[inline(always)]
    pub(super) fn is_open(self) -> bool {
        self.0 & Self::OPEN != 0
    }

    #[inline(always)]
    pub(super) fn expands(self) -> bool {
        self.0 & Self::EXPANDS != 0
    }

    #[inline(always)]
    pub(super) fn is_irregular(self) -> bool {
        self.0 & Self::IRREGULAR != 0
    }
}

/// From the bottom: up to five primary bytes, their count (8 bits), the lead byte that they share and leave out if it
/// is compressible (8), the number of elements (7), and whether any of those is not common (1).
#[derive(Clone, Copy)]
pub(super) struct KeyWord(u64);

impl KeyWord {
    pub(super) const MOST_BYTES: usize = 5;
    pub(super) const MOST_ELEMENTS: usize = 4;

    fn new(elements: &[Element], settings: &Settings) -> Option<Self> {
        let group = |element: &Element| if element.compressible { element.lead() } else { 0 };
        let (mut word, mut length) = ([0; 8], 0);
        for element in elements.iter().filter(|element| element.primary != 0) {
            let bytes = element.primary.to_be_bytes();
            for &byte in bytes[usize::from(element.compressible)..].iter().take_while(|&&byte| byte != 0) {
                *word[..Self::MOST_BYTES].get_mut(length)? = byte;
                length += 1;
            }
            if group(element) != group(&elements[0]) {
                return None;
            }
        }
        if elements.len() > Self::MOST_ELEMENTS || elements.iter().any(|element| element.is_ignorable()) {
            return None;
        }
        let uncommon = !elements.iter().all(|&element| levels::is_common(settings, element));
        word[5..].copy_from_slice(&[length as u8, group(&elements[0]), elements.len() as u8 | u8::from(uncommon) << 7]);
        Some(Self(u64::from_le_bytes(word)))
    }

    #[inline(always)]
    pub(super) fn is_missing(self) -> bool {
        self.0 == 0
    }

    /// The primary bytes, followed by bytes to overwrite.
    #[inline(always)]
    pub(super) fn bytes(self) -> [u8; 8] {
        self.0.to_le_bytes()
    }

    #[inline(always)]
    pub(super) fn length(self) -> usize {
        usize::from(self.bytes()[5])
    }

    #[inline(always)]
    pub(super) fn group(self) -> u8 {
        self.bytes()[6]
    }

    #[inline(always)]
    pub(super) fn elements(self) -> usize {
        usize::from(self.bytes()[7] & 0x7F)
    }

    #[inline(always)]
    pub(super) fn is_uncommon(self) -> bool {
        self.0 >> 63 != 0
    }

    /// The primary bytes as a number that orders as they do.
    #[inline(always)]
    pub(super) fn rank(self) -> u64 {
        self.0.swap_bytes() >> 24
    }
}

//! The weights that a search compares. Like ICU's `StringSearch`, it cuts each collation element into one or two
//! halves of 32 bits and keeps the levels that count.

use std::ops::Range;

use smallvec::SmallVec;

use crate::reference::{Element, Settings, Strength};

/// One weight, with the bytes that it came from. Only the first of a character or contraction has any: the rest have
/// the empty range at its end.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Half {
    pub(crate) weight: u32,
    pub(crate) low: usize,
    pub(crate) high: usize,
}

/// The halves of a text, leaving out those that are ignored.
#[derive(Debug, Default)]
pub(crate) struct Halves {
    pub(crate) list: SmallVec<[Half; 24]>,
    after_variable: bool,
}

impl Halves {
    /// Appends the character or contraction at `range`.
    #[inline]
    pub(crate) fn push_unit(&mut self, elements: &[Element], range: Range<usize>, settings: &Settings) {
        let mut low = range.start;
        for &element in elements {
            if element.primary != 0 {
                self.after_variable = settings.is_variable(element);
            }
            for weight in both(element, settings.strength) {
                if weight != 0 && !self.after_variable {
                    self.list.push(Half { weight, low, high: range.end });
                }
                low = range.end;
            }
        }
    }
}

#[inline]
fn both(element: Element, strength: Strength) -> [u32; 2] {
    const CONTINUATION: u32 = 0xC0;
    let mask = match strength {
        Strength::Primary => 0xFFFF_0000,
        Strength::Secondary => 0xFFFF_FF00,
        _ => 0xFFFF_FFFF,
    };
    let (primary, secondary, tertiary) =
        (element.original_primary(), u32::from(element.secondary), u32::from(element.tertiary));
    let first = primary & 0xFFFF_0000 | secondary & 0xFF00 | tertiary >> 8;
    let second = primary << 16 | (secondary & 0xFF) << 8 | tertiary & 0x3F;
    [first & mask, if second == 0 { 0 } else { (second | CONTINUATION) & mask }]
}

/// The halves of `element` that are not ignored.
pub(crate) fn split(element: Element, strength: Strength) -> impl Iterator<Item = u32> {
    both(element, strength).into_iter().filter(|&weight| weight != 0)
}

/// Whether only the reference can search past this code point: ICU4J takes U+FFFF for the end of the text.
#[inline]
pub(crate) fn is_opaque(code_point: u32, settings: &Settings) -> bool {
    code_point == 0xFFFF && settings.mirrors_icu4j
}

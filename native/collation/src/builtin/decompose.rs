//! The Unicode Collation Algorithm on decomposed text: slow, but complete. It weighs precomposed characters for the
//! table, and the strings that the table cannot search.

use icu_normalizer::DecomposingNormalizerBorrowed;
use icu_normalizer::properties::CanonicalCombiningClassMapBorrowed;

use super::data::{Data, Mapping};
use crate::reference::Element;

/// A contraction does not look past more marks than this, the limit of Unicode's stream-safe text.
const MOST_MARKS: usize = 30;

/// One character of decomposed text.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub(super) character: char,
    pub(super) class: u8,
    /// Its position in the original text, if that text can be cut just before it.
    pub(super) start: Option<usize>,
}

pub(super) fn decompose(text: &str) -> Vec<Piece> {
    let (normalizer, classes) = (DecomposingNormalizerBorrowed::new_nfd(), CanonicalCombiningClassMapBorrowed::new());
    let mut pieces = Vec::with_capacity(text.len());
    for (start, character) in text.char_indices() {
        let mut start = Some(start);
        let piece = |character| Piece { character, class: classes.get_u8(character), start: start.take() };
        pieces.extend(normalizer.normalize_iter([character].into_iter()).map(piece));
    }
    for marks in pieces.chunk_by_mut(|left, right| left.class != 0 && right.class != 0) {
        if !marks.is_sorted_by_key(|mark| mark.class) {
            marks.sort_by_key(|mark| mark.class);
            marks.iter_mut().for_each(|mark| mark.start = None);
        }
    }
    pieces
}

/// The elements of each character or contraction, with its position if the text can be cut there.
pub(super) fn units(data: &Data, pieces: &[Piece]) -> Vec<(Option<usize>, Option<Vec<Element>>)> {
    let mut taken = vec![false; pieces.len()];
    let mut units = Vec::new();
    for (at, piece) in pieces.iter().enumerate() {
        let next = pieces.get(at + 1).map(|next| next.character);
        let dropped =
            data.drops_dot && piece.character == '\u{307}' && matches!(next, Some('\u{300}' | '\u{301}' | '\u{303}'));
        if taken[at] || dropped {
            continue;
        }
        let (plain, prefixed) = data.mapping(piece.character).prefixes();
        let precedes = |prefix: &[char]| {
            prefix.iter().eq(pieces[..at].iter().rev().take(prefix.len()).map(|piece| &piece.character))
        };
        let longest =
            prefixed.into_iter().filter(|(prefix, _)| precedes(prefix)).max_by_key(|(prefix, _)| prefix.len());
        let mapping = contract(longest.map_or(plain, |rule| rule.1), &pieces[at + 1..], &mut taken[at + 1..]);
        units.push((piece.start, data.elements(mapping, piece.character)));
    }
    units
}

/// Takes the longest contraction from `rest`, then any marks that extend it from behind marks of a lower class.
fn contract(mapping: Mapping, rest: &[Piece], taken: &mut [bool]) -> Mapping {
    let (plain, rules) = mapping.contractions();
    if rules.is_empty() {
        return plain;
    }
    let free: Vec<usize> = (0..rest.len().min(MOST_MARKS)).filter(|&at| !taken[at]).collect();
    let follows = |context: &[char]| context.iter().eq(free.iter().take(context.len()).map(|&at| &rest[at].character));
    let longest = rules.iter().filter(|(context, _)| follows(context)).max_by_key(|(context, _)| context.len());
    let (mut matched, mut mapping) = longest.cloned().unwrap_or((Vec::new(), plain));
    let (contiguous, later) = free.split_at(matched.len());
    contiguous.iter().for_each(|&at| taken[at] = true);

    let mut skipped_class = 0;
    for &at in later.iter().take_while(|&&at| rest[at].class != 0) {
        matched.push(rest[at].character);
        match rules.iter().find(|(context, _)| *context == matched).filter(|_| skipped_class < rest[at].class) {
            Some(rule) => (mapping, taken[at]) = (rule.1, true),
            None => {
                matched.pop();
                skipped_class = rest[at].class;
            }
        }
    }
    mapping
}

//! Sort keys from the quick table alone.
//!
//! This is the hottest code of sorting, hashing and grouping. It writes whole words to a buffer of fixed size and wraps
//! positions instead of checking them; they never do wrap, as the sizes below are chosen for the worst case.

use std::hint::select_unpredictable;

use super::Weighted;
use super::key::{BEFORE_HIGHER, BEFORE_LOWER};
use super::key_words::{Group, KeyWord, LowerWord, Progress, Uncommon};
use super::levels::{self, Runs};
use super::quick::KeyWords;
use crate::keys::KeyBytes;
use crate::reference::Strength;
use crate::utf8;

/// The longest string, in bytes.
const LONGEST: usize = 1023;

/// A character takes its primary bytes, two to change the group, and three and a bit at each of two levels.
const ROOM: usize = 1 << 14;
const _: () = assert!(LONGEST * (KeyWord::MOST_BYTES + 2 + 2 * 3 + 1) + 8 <= ROOM);

/// A key in the making.
#[derive(Debug)]
pub(super) struct Draft {
    bytes: [u8; ROOM + 8],
    /// The progress before each character with an uncommon weight, and the character.
    uncommon: [(u32, u16); LONGEST + 1],
    progress: Progress,
}

impl Draft {
    pub(super) fn new() -> Box<Self> {
        Box::new(Self { bytes: [0; _], uncommon: [(0, 0); _], progress: Progress::default() })
    }

    pub(super) fn primaries(&self) -> &[u8] {
        &self.bytes[..self.progress.bytes()]
    }

    pub(super) fn elements(&self) -> usize {
        self.progress.elements()
    }

    /// Each character with an uncommon weight, after the number of elements before it.
    pub(super) fn uncommon(&self) -> impl Iterator<Item = (usize, u16)> {
        uncommon(&self.uncommon, self.progress)
    }

    #[inline(always)]
    fn push(&mut self, progress: &mut Progress, index: u16, word: KeyWord) {
        put(&mut self.bytes, progress.bytes(), word.primary.to_le_bytes());
        // Stored always and kept sometimes, because accents and capitals are too irregular to branch on.
        self.uncommon[progress.uncommon()] = (progress.0 as u32, index);
        progress.0 += word.advance.0;
    }

    /// Pushes all but the first `skipped` of four bytes, if they are ASCII characters outside any group.
    #[inline(always)]
    fn push_ascii(&mut self, words: KeyWords<'_>, progress: &mut Progress, bytes: &[u8; 4], skipped: usize) -> bool {
        if u32::from_ne_bytes(*bytes) & 0x8080_8080 != 0 {
            return false;
        }
        let mut further = *progress;
        for (place, &byte) in bytes.iter().enumerate() {
            let mut word = words.word_by_advance(byte.into());
            word.advance = select_unpredictable(place < skipped, Progress(Progress::UNGROUPED), word.advance);
            self.push(&mut further, byte.into(), word);
        }
        let is_done = further.0.wrapping_sub(progress.0) / Progress::UNGROUPED == 4;
        if is_done {
            *progress = further;
        }
        is_done
    }

    #[inline(always)]
    fn change_group(&mut self, progress: &mut Progress, from: Group, word: KeyWord) -> Option<()> {
        let to = word.group();
        let lead = select_unpredictable(to == Group::NONE, word.primary as u8, to.0);
        // Script reordering can give two groups one lead byte; telling them apart takes the whole weight.
        if to == Group::MISSING || lead == from.0 {
            return None;
        }
        put(&mut self.bytes, progress.bytes(), [if lead < from.0 { BEFORE_LOWER } else { BEFORE_HIGHER }]);
        progress.0 += u64::from(from != Group::NONE) * Progress::BYTE;
        put(&mut self.bytes, progress.bytes(), [to.0]);
        progress.0 += u64::from(to != Group::NONE) * Progress::BYTE;
        Some(())
    }
}

#[inline(always)]
fn uncommon(all: &[(u32, u16); LONGEST + 1], progress: Progress) -> impl Iterator<Item = (usize, u16)> {
    all[..progress.uncommon()].iter().map(|&(before, index)| (Progress(before.into()).elements(), index))
}

#[inline(always)]
fn put<const COUNT: usize>(buffer: &mut [u8; ROOM + 8], at: usize, bytes: [u8; COUNT]) {
    buffer[at % ROOM..][..COUNT].copy_from_slice(&bytes);
}

impl Weighted {
    /// Writes the primary level. With `PREFIX`, it stops once eight bytes are certain.
    #[inline(never)]
    pub(super) fn draft_primaries<const PREFIX: bool>(&self, mut text: &[u8], draft: &mut Draft) -> Option<()> {
        if !PREFIX && text.len() > LONGEST {
            return None;
        }
        let (words, mut progress, mut group) = (self.quick.keys(), Progress::default(), Group::NONE);
        if !PREFIX && let (Some(last), (fours, tail)) = (text.last_chunk(), text.as_chunks()) {
            let done = fours.iter().take_while(|four| draft.push_ascii(words, &mut progress, four, 0)).count();
            // The last four overlap those before, since a loop of up to three would be mispredicted.
            let is_finished = done == fours.len() && draft.push_ascii(words, &mut progress, last, 4 - tail.len());
            text = if is_finished { &[] } else { &text[4 * done..] };
        }
        while !text.is_empty() {
            let index;
            (index, text) = utf8::split_basic(text)?;
            let word = words.word(index);
            // A character with a word cannot be part of a contraction, so it settles those before it.
            if PREFIX && progress.bytes() >= 8 && word.group() != Group::MISSING {
                break;
            }
            if word.group() != group {
                draft.change_group(&mut progress, group, word)?;
                group = word.group();
            }
            draft.push(&mut progress, index, word);
        }
        draft.progress = progress;
        Some(())
    }

    /// Adds the other levels and appends the key, unless the options or a character call for [`levels::write`].
    #[inline(always)]
    pub(super) fn finish_draft(&self, draft: &mut Draft, key: &mut KeyBytes) -> Option<()> {
        let settings = &self.settings;
        if settings.case_level || settings.backward_secondary || settings.strength > Strength::Tertiary {
            return None;
        }
        let mut length = draft.progress.bytes();
        if settings.strength >= Strength::Secondary {
            length =
                self.draft_level(draft, draft.progress.has_accents(), length, levels::SECONDARY, LowerWord::secondary)?;
        }
        if settings.strength >= Strength::Tertiary {
            length = self.draft_level(draft, true, length, levels::tertiary_runs(settings), LowerWord::tertiary)?;
        }
        put(&mut draft.bytes, length, [0]);
        // A copy of a fixed size has no branches.
        const SHORT: usize = 64;
        if length < SHORT {
            key.room(SHORT)[..SHORT].copy_from_slice(&draft.bytes[..SHORT]);
            key.keep(length + 1);
        } else {
            key.extend(&draft.bytes[..=length]);
        }
        Some(())
    }

    #[inline(always)]
    fn draft_level(
        &self,
        draft: &mut Draft,
        may_be_uncommon: bool,
        mut at: usize,
        runs: Runs,
        pick: impl Fn(LowerWord) -> Uncommon,
    ) -> Option<usize> {
        let (words, bytes) = (self.quick.keys(), &mut draft.bytes);
        // Writes all but the last byte of a run, and gives the count that the last must hold.
        let shorten = |bytes: &mut [u8; ROOM + 8], at: &mut usize, mut run: usize| {
            while run > runs.longest.into() {
                put(bytes, *at, [runs.full()]);
                (*at, run) = (*at + 1, run - usize::from(runs.longest));
            }
            run as u8
        };
        put(bytes, at, [levels::LEVEL_SEPARATOR]);
        at += 1;
        let mut done = 0;
        for (before, index) in
            uncommon(&draft.uncommon, if may_be_uncommon { draft.progress } else { Progress::default() })
        {
            let word = words.lower(index);
            if word.is_irregular() {
                return None;
            }
            let weight = pick(word);
            let (is_present, place) = (weight.length() != 0, before + weight.place());
            let run = shorten(bytes, &mut at, select_unpredictable(is_present, place - done, 0));
            put(bytes, at, [runs.before_higher(run)]);
            at += usize::from(run != 0);
            put(bytes, at, weight.bytes());
            at += weight.length();
            done = select_unpredictable(is_present, place + 1, done);
        }
        let run = shorten(bytes, &mut at, draft.progress.elements() - done);
        put(bytes, at, [runs.before_lower(run)]);
        Some(at + usize::from(run != 0))
    }
}

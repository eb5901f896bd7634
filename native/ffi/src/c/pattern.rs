//! Patterns that are compiled once and matched against many strings.

use std::ffi::c_char;

use crampon_boundary::{escape_character, refusal};
use crampon_collation::{LikePattern, Pattern};

use super::arguments::{bytes, free_handle, new_handle, reference};
use super::collation::{CramponCollation, answer};
use super::error::{CramponError, CramponStatus, call};
use super::strings::{CramponStrings, answer_rows};

/// A literal to look for under a collation. A match never splits a character, a contraction or a letter from its
/// accents. Immutable; any number of threads may use one at a time.
pub struct CramponPattern(Pattern);

/// A SQL LIKE pattern under a collation. Immutable; any number of threads may use one at a time.
pub struct CramponLike(LikePattern);

/// Compiles a literal. Search is unsupported with a case level (AI without CI), with numeric ordering, and beyond the
/// tertiary strength.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crampon_pattern_new(
    collation: *const CramponCollation,
    literal: *const c_char,
    literal_length: u64,
    pattern: *mut *mut CramponPattern,
    error: *mut *mut CramponError,
) -> CramponStatus {
    // SAFETY: the header's pointer rules.
    unsafe {
        call(error, || {
            new_handle(pattern, "pattern", || {
                let literal = bytes(literal, literal_length, "literal")?;
                reference(collation, "collation")?.collation.pattern(literal).map(CramponPattern).map_err(refusal)
            })
        })
    }
}

/// Frees a pattern.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crampon_pattern_free(pattern: *mut CramponPattern) {
    // SAFETY: the header's pointer rules.
    unsafe { free_handle(pattern) }
}

/// Tells whether `text` contains the literal.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crampon_pattern_contains(
    pattern: *const CramponPattern,
    text: *const c_char,
    text_length: u64,
    found: *mut bool,
    error: *mut *mut CramponError,
) -> CramponStatus {
    // SAFETY: the header's pointer rules.
    unsafe {
        answer((pattern, "pattern"), (text, text_length), (found, "found"), error, |pattern, text| {
            pattern.0.contains(text)
        })
    }
}

/// `crampon_pattern_contains` for each row; false for a null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crampon_pattern_contains_batch(
    pattern: *const CramponPattern,
    strings: *const CramponStrings,
    found: *mut bool,
    count: u64,
    error: *mut *mut CramponError,
) -> CramponStatus {
    // SAFETY: the header's pointer rules.
    unsafe {
        answer_rows((pattern, "pattern"), strings, (found, count, "found"), error, |pattern, strings, found| {
            pattern.0.contains_batch(strings, found)
        })
    }
}

/// Tells whether `text` starts with the literal.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crampon_pattern_starts_with(
    pattern: *const CramponPattern,
    text: *const c_char,
    text_length: u64,
    found: *mut bool,
    error: *mut *mut CramponError,
) -> CramponStatus {
    // SAFETY: the header's pointer rules.
    unsafe {
        answer((pattern, "pattern"), (text, text_length), (found, "found"), error, |pattern, text| {
            pattern.0.starts_with(text)
        })
    }
}

/// `crampon_pattern_starts_with` for each row; false for a null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crampon_pattern_starts_with_batch(
    pattern: *const CramponPattern,
    strings: *const CramponStrings,
    found: *mut bool,
    count: u64,
    error: *mut *mut CramponError,
) -> CramponStatus {
    // SAFETY: the header's pointer rules.
    unsafe {
        answer_rows((pattern, "pattern"), strings, (found, count, "found"), error, |pattern, strings, found| {
            pattern.0.starts_with_batch(strings, found)
        })
    }
}

/// Tells whether `text` ends with the literal.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crampon_pattern_ends_with(
    pattern: *const CramponPattern,
    text: *const c_char,
    text_length: u64,
    found: *mut bool,
    error: *mut *mut CramponError,
) -> CramponStatus {
    // SAFETY: the header's pointer rules.
    unsafe {
        answer((pattern, "pattern"), (text, text_length), (found, "found"), error, |pattern, text| {
            pattern.0.ends_with(text)
        })
    }
}

/// `crampon_pattern_ends_with` for each row; false for a null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crampon_pattern_ends_with_batch(
    pattern: *const CramponPattern,
    strings: *const CramponStrings,
    found: *mut bool,
    count: u64,
    error: *mut *mut CramponError,
) -> CramponStatus {
    // SAFETY: the header's pointer rules.
    unsafe {
        answer_rows((pattern, "pattern"), strings, (found, count, "found"), error, |pattern, strings, found| {
            pattern.0.ends_with_batch(strings, found)
        })
    }
}

/// Gives the number of code points in `text` before the first match, or -1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crampon_pattern_index_of(
    pattern: *const CramponPattern,
    text: *const c_char,
    text_length: u64,
    index: *mut i64,
    error: *mut *mut CramponError,
) -> CramponStatus {
    // SAFETY: the header's pointer rules.
    unsafe {
        answer((pattern, "pattern"), (text, text_length), (index, "index"), error, |pattern, text| {
            pattern.0.index_of(text).map_or(-1, |index| index as i64)
        })
    }
}

/// `crampon_pattern_index_of` for each row; -1 for a null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crampon_pattern_index_of_batch(
    pattern: *const CramponPattern,
    strings: *const CramponStrings,
    indexes: *mut i64,
    count: u64,
    error: *mut *mut CramponError,
) -> CramponStatus {
    // SAFETY: the header's pointer rules.
    unsafe {
        answer_rows((pattern, "pattern"), strings, (indexes, count, "indexes"), error, |pattern, strings, indexes| {
            pattern.0.index_of_batch(strings, indexes)
        })
    }
}

/// Compiles a LIKE pattern: `%` stands for any text and `_` for one code point. `escape` is the code point that may
/// precede either or itself, or -1 for none. The collation must be one that `crampon_pattern_new` takes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crampon_like_new(
    collation: *const CramponCollation,
    pattern: *const c_char,
    pattern_length: u64,
    escape: i32,
    like: *mut *mut CramponLike,
    error: *mut *mut CramponError,
) -> CramponStatus {
    // SAFETY: the header's pointer rules.
    unsafe {
        call(error, || {
            new_handle(like, "like", || {
                let pattern = bytes(pattern, pattern_length, "pattern")?;
                reference(collation, "collation")?
                    .collation
                    .like(pattern, escape_character(escape)?)
                    .map(CramponLike)
                    .map_err(refusal)
            })
        })
    }
}

/// Frees a LIKE pattern.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crampon_like_free(like: *mut CramponLike) {
    // SAFETY: the header's pointer rules.
    unsafe { free_handle(like) }
}

/// Tells whether all of `text` matches.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crampon_like_matches(
    like: *const CramponLike,
    text: *const c_char,
    text_length: u64,
    matches: *mut bool,
    error: *mut *mut CramponError,
) -> CramponStatus {
    // SAFETY: the header's pointer rules.
    unsafe {
        answer((like, "like"), (text, text_length), (matches, "matches"), error, |like, text| like.0.matches(text))
    }
}

/// `crampon_like_matches` for each row; false for a null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crampon_like_matches_batch(
    like: *const CramponLike,
    strings: *const CramponStrings,
    matches: *mut bool,
    count: u64,
    error: *mut *mut CramponError,
) -> CramponStatus {
    // SAFETY: the header's pointer rules.
    unsafe {
        answer_rows((like, "like"), strings, (matches, count, "matches"), error, |like, strings, matches| {
            like.0.matches_batch(strings, matches)
        })
    }
}

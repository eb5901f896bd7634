//! Answers that are fixed by Spark's behaviour, by the languages themselves, or by keys that users have stored.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use crate::open;
use crate::texts::Texts;

#[test]
fn orders() {
    let cases: [(&str, &[u8], Ordering, &[u8]); 26] = [
        ("da_AI", b"abcdefghijklm", Greater, b"abcdefghijklM"),
        ("da_AI", b"abcdefghijklmn", Less, b"abcdefghijklmN"),
        ("UNICODE", "Größe".as_bytes(), Greater, "Große".as_bytes()),
        ("UNICODE", "dàß".as_bytes(), Greater, "Daß".as_bytes()),
        ("da", "\u{C5}".as_bytes(), Equal, "\u{212B}".as_bytes()),
        ("da", b"Aarhus", Greater, b"Zealand"),
        ("cs", b"chata", Greater, b"hrad"),
        ("UNICODE", b"", Equal, b"\x04"),
        ("UNICODE_CI", b"a\x01", Equal, b"a"),
        ("UNICODE_CI_AI", b"A", Less, "Ö".as_bytes()),
        ("UNICODE_CI_AI", "Ö".as_bytes(), Equal, b"o"),
        ("UNICODE_AI", "Ö".as_bytes(), Greater, b"o"),
        ("en", b"5.", Greater, b"5-LOW"),
        ("en-u-kn", b"file9", Less, b"file10"),
        ("de-u-co-phonebk-ks-level1", "Müller".as_bytes(), Equal, b"Mueller"),
        ("UNICODE", b"\xED\xA0\x80", Equal, "\u{FFFD}\u{FFFD}\u{FFFD}".as_bytes()),
        ("UNICODE_RTRIM", b"a  ", Equal, b"a"),
        ("UNICODE_RTRIM", b"a\t", Greater, b"a"),
        ("UTF8_BINARY", b"\xFE", Less, b"\xFF"),
        ("UTF8_BINARY", b"a", Less, b"a\0"),
        ("UTF8_BINARY_RTRIM", b"a ", Equal, b"a"),
        ("UTF8_LCASE", "İ".as_bytes(), Equal, "i\u{307}".as_bytes()),
        ("UTF8_LCASE", "ς".as_bytes(), Equal, "Σ".as_bytes()),
        ("UTF8_LCASE", "ß".as_bytes(), Greater, b"ss"),
        ("UTF8_LCASE", "\u{212A}a".as_bytes(), Equal, b"kA"),
        ("UTF8_LCASE", b"\xFE", Equal, b"\xFF"),
    ];
    for (name, left, order, right) in cases {
        let collation = open(name);
        assert_eq!(collation.compare(left, right), order, "{name} {left:?} {right:?}");
        assert_eq!(collation.sort_key(left).cmp(&collation.sort_key(right)), order, "{name} {left:?} {right:?}");
        assert_eq!(collation.hash(left) == collation.hash(right), order == Equal, "{name} {left:?} {right:?}");
    }
}

#[test]
fn byte_collations_order_as_their_keys() {
    let mut texts = Texts::new(5);
    for name in ["UTF8_BINARY", "UTF8_BINARY_RTRIM", "UTF8_LCASE", "UTF8_LCASE_RTRIM"] {
        let collation = open(name);
        for _ in 0..20_000 {
            texts.change_alphabet();
            let (left, right) = texts.pair();
            let expected = collation.sort_key(&left).cmp(&collation.sort_key(&right));
            assert_eq!(collation.compare(&left, &right), expected, "{name} {left:x?} {right:x?}");
        }
    }
}

/// Users store keys and hashes. If this fails after an upgrade, theirs are stale, and the version must say so.
#[test]
fn stored_keys_do_not_change() {
    let mut texts = include_str!("stored_keys.txt").lines();
    assert_eq!(texts.next(), Some(open("UNICODE").version()));
    for line in texts {
        let [name, text, key, hash] = line.split('\t').collect::<Vec<_>>()[..] else { panic!("{line}") };
        let hex: String = open(name).sort_key(text).iter().map(|byte| format!("{byte:02x}")).collect();
        assert_eq!((hex.as_str(), format!("{:016x}", open(name).hash(text)).as_str()), (key, hash), "{name} {text}");
    }
}

//! An ORC and a DWRF file whose values follow from the number of the row in its stripe.
#![allow(missing_docs, reason = "the names are those of the ORC specification")]

use serde_json::{Value, json};

use crate::orc_layout::*;

const ROWS: u64 = 450;
const STRIPES: u64 = 2;

/// What each row contributes, by row group.
fn groups<T, I: IntoIterator<Item = T>>(rows: u64, values: impl Fn(u64) -> I) -> Vec<Vec<T>> {
    (0..rows)
        .step_by(STRIDE as usize)
        .map(|start| (start..rows.min(start + STRIDE)).flat_map(&values).collect())
        .collect()
}

fn flags<I: IntoIterator<Item = bool>>(values: impl Fn(u64) -> I) -> Stream {
    Stream::booleans(groups(ROWS, values))
}

fn runs<I: IntoIterator<Item = Vec<u8>>>(values: impl Fn(u64) -> I) -> Stream {
    Stream::runs(groups(ROWS, values))
}

fn raw<I: IntoIterator<Item = Vec<u8>>>(values: impl Fn(u64) -> I) -> Stream {
    Stream::raw(groups(ROWS, values))
}

fn unsigned(value: u64) -> Vec<u8> {
    varint(value.into())
}

fn dictionary(size: u64) -> Vec<u8> {
    [number(1, 1), number(2, size)].concat()
}

fn string_dictionary(words: &[&str]) -> Vec<(u64, Stream)> {
    let bytes = Stream::raw(vec![words.iter().map(|word| word.as_bytes().to_vec()).collect()]);
    let lengths = Stream::runs(vec![words.iter().map(|word| unsigned(word.len() as u64)).collect()]);
    vec![(DICTIONARY_DATA, bytes.unindexed()), (LENGTH, lengths.unindexed())]
}

fn all_rows(row: impl Fn(u64) -> Value) -> Vec<Value> {
    (0..STRIPES * ROWS).map(|number| row(number % ROWS)).collect()
}

const WORDS: [&str; 3] = ["", "é", "three  "];

/// `struct<struct<string, boolean>, list<decimal(38,2)>, union<tinyint, double>, char, struct<>, map<int, string>>`
pub fn orc(is_compressed: bool) -> (File, Vec<Value>) {
    let has_struct = |row: u64| !row.is_multiple_of(5);
    let text =
        |row: u64| (has_struct(row) && !row.is_multiple_of(3)).then(|| format!("ré{}", "x".repeat(row as usize % 40)));
    // Every other value has no fraction stored, and every so often one needs more than 64 bits.
    let decimals =
        |row: u64| (0..row % 4).map(move |it| (i128::from(row) << if row % 97 == 1 { 70 } else { 0 }, it % 2 * 2));
    let types = [
        kind(12, &[1, 4, 6, 9, 10, 11]),
        kind(12, &[2, 3]),
        kind(7, &[]),
        kind(0, &[]),
        kind(10, &[5]),
        [kind(14, &[]), number(5, 38), number(6, 2)].concat(),
        kind(13, &[7, 8]),
        kind(1, &[]),
        kind(6, &[]),
        kind(17, &[]),
        kind(12, &[]),
        kind(11, &[12, 13]),
        kind(3, &[]),
        kind(7, &[]),
    ];
    let words = |column, keys| Node {
        encoding: dictionary(3),
        ..node(column, [string_dictionary(&WORDS), vec![(DATA, keys)]].concat())
    };
    let nodes = vec![
        node(0, vec![]),
        node(1, vec![(PRESENT, flags(|row| [has_struct(row)]))]),
        node(
            2,
            vec![
                (PRESENT, flags(|row| has_struct(row).then(|| text(row).is_some()))),
                (DATA, raw(|row| text(row).map(String::into_bytes))),
                (LENGTH, runs(|row| text(row).map(|text| unsigned(text.len() as u64)))),
            ],
        ),
        node(3, vec![(DATA, flags(|row| has_struct(row).then_some(row % 7 < 3)))]),
        node(4, vec![(LENGTH, runs(|row| [unsigned(row % 4)]))]),
        node(
            5,
            vec![
                (DATA, raw(|row| decimals(row).map(|(digits, _)| signed(-digits)))),
                (SECONDARY, runs(|row| decimals(row).map(|(_, scale)| signed(scale.into())))),
            ],
        ),
        node(6, vec![(DATA, runs(|row| [vec![u8::from(row % 3 == 1)]]))]),
        node(7, vec![(DATA, runs(|row| (row % 3 != 1).then(|| vec![row as u8])))]),
        node(8, vec![(DATA, raw(|row| (row % 3 == 1).then(|| (row as f64 / 4.0).to_le_bytes().to_vec())))]),
        words(9, runs(|row| [unsigned(row % 3)])),
        node(10, vec![(PRESENT, flags(|row| [row % 2 == 1]))]),
        node(11, vec![(LENGTH, runs(|row| [unsigned(row % 2)]))]),
        node(12, vec![(DATA, runs(|row| (row % 2 == 1).then(|| signed(-i128::from(row)))))]),
        words(13, runs(|row| (row % 2 == 1).then(|| unsigned(row % 3)))),
    ];
    let rows = all_rows(|row| {
        let decimal = |(digits, scale): (i128, u64)| match scale {
            0 => format!("-{digits}.00"),
            _ => format!("-{}.{:02}", digits / 100, digits % 100),
        };
        let word = WORDS[row as usize % 3];
        json!([
            has_struct(row).then(|| json!({"c2": text(row), "c3": row % 7 < 3})),
            decimals(row).map(decimal).collect::<Vec<_>>(),
            {"0": (row % 3 != 1).then_some(row as i8), "1": (row % 3 == 1).then_some(row as f64 / 4.0)},
            word.trim_end(),
            (row % 2 == 1).then(|| json!({})),
            Vec::from_iter((row % 2 == 1).then(|| json!({"key": -(row as i64), "value": word}))),
        ])
    });
    (File { is_compressed, types: types.into(), nodes, stripes: STRIPES, stripe_rows: ROWS, ..File::default() }, rows)
}

/// `struct<smallint, int, string, map<string, bigint>>`: fixed widths, values beside a dictionary, stride dictionaries,
/// and a flat map whose keys share a dictionary.
pub fn dwrf(is_compressed: bool) -> (File, Vec<Value>) {
    let is_common = |row: u64| !row.is_multiple_of(10) || row / STRIDE == 2;
    let rare = |row: u64| (!is_common(row)).then(|| format!("rare {row}"));
    let has_map = |row: u64| !row.is_multiple_of(7);
    let has_key = |row: u64, key: u64| has_map(row) && !row.is_multiple_of(key + 1);
    let numbers = [-5, 1 << 30, 0];
    let number_dictionary =
        |encode: fn(i32) -> Vec<u8>| (DICTIONARY_DATA, Stream::raw(vec![numbers.map(encode).into()]).unindexed());
    let fixed = |value: i32| value.to_le_bytes().to_vec();
    let key = |key: u64| Node {
        sequence: key * 3,
        encoding: [dictionary(3), message(5, &message(2, format!("k{key}").as_bytes()))].concat(),
        ..node(
            6,
            vec![
                (IN_MAP, flags(|row| has_map(row).then(|| has_key(row, key)))),
                (PRESENT, flags(|row| has_key(row, key).then_some(row % 11 != key))),
                (DATA, runs(|row| (has_key(row, key) && row % 11 != key).then(|| unsigned((row + key) % 3)))),
            ],
        )
    };
    let rare_lengths = runs(|row| rare(row).map(|text| unsigned(text.len() as u64)));
    let strides = vec![
        (STRIDE_DICTIONARY, raw(|row| rare(row).map(String::into_bytes))),
        (STRIDE_DICTIONARY_LENGTH, rare_lengths.with_sizes(groups(ROWS, rare).iter().map(Vec::len))),
        (DATA, runs(|row| [unsigned(if is_common(row) { row % 3 } else { row % STRIDE / 10 })])),
        (IN_DICTIONARY, flags(|row| [is_common(row)])),
    ];
    let mixed = vec![
        number_dictionary(fixed),
        (IN_DICTIONARY, flags(|row| [is_common(row)])),
        (DATA, runs(|row| [fixed(if is_common(row) { row as i32 % 3 } else { -(row as i32) })])),
    ];
    let nodes = vec![
        node(0, vec![]),
        Node { lacks_varints: true, ..node(1, vec![(DATA, raw(|row| [(200 - row as i16).to_le_bytes().to_vec()]))]) },
        Node { lacks_varints: true, encoding: dictionary(3), ..node(2, mixed) },
        Node { encoding: dictionary(3), ..node(3, [string_dictionary(&WORDS), strides].concat()) },
        Node { encoding: number(1, 4), ..node(4, vec![(PRESENT, flags(|row| [has_map(row)]))]) },
        Node { encoding: dictionary(3), ..node(6, vec![number_dictionary(|value| signed(value.into()))]) },
        key(1),
        key(2),
    ];
    let rows = all_rows(|row| {
        let entry = |key| json!({"key": format!("k{key}"), "value": (row % 11 != key).then(|| numbers[(row + key) as usize % 3])});
        json!([
            200 - row as i64,
            if is_common(row) { numbers[row as usize % 3] } else { -(row as i32) },
            rare(row).unwrap_or(WORDS[row as usize % 3].into()),
            has_map(row).then(|| (1..=2).filter(|key| has_key(row, *key)).map(entry).collect::<Vec<_>>()),
        ])
    });
    let types = vec![
        kind(12, &[1, 2, 3, 4]),
        kind(2, &[]),
        kind(3, &[]),
        kind(7, &[]),
        kind(11, &[5, 6]),
        kind(7, &[]),
        kind(4, &[]),
    ];
    (File { is_dwrf: true, is_compressed, types, nodes, stripes: STRIPES, stripe_rows: ROWS, ..File::default() }, rows)
}

pub fn all() -> [(File, Vec<Value>); 4] {
    [orc(false), orc(true), dwrf(false), dwrf(true)]
}

/// One stripe of `struct<KIND>`, with streams of runs.
pub fn single(column: Vec<u8>, streams: Vec<(u64, Vec<Vec<u8>>)>) -> File {
    let rows = streams[0].1.len() as u64;
    let stream =
        |(kind, values): (u64, Vec<Vec<u8>>)| (kind, Stream::runs(groups(rows, |row| [values[row as usize].clone()])));
    let nodes = vec![node(0, vec![]), node(1, streams.into_iter().map(stream).collect())];
    File { types: vec![kind(12, &[1]), column], nodes, stripes: 1, stripe_rows: rows, ..File::default() }
}

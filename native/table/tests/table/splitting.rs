//! Dividing files by a target size.

use std::num::NonZeroU64;

use crampon_table::PlanOptions;
use crampon_testkit::table::{Entry, Manifest, TestTable};

use crate::{delete_paths, open, schema};

/// Where each split starts, after checking that they cover the file and all carry its deletes.
fn starts(size: i64, offsets: &[i64], target: u64) -> Vec<u64> {
    let mut table = TestTable::new(&schema());
    let file = Entry::data("a").with("file_size_in_bytes", size).with("split_offsets", offsets);
    table.commit(&[Manifest::new([file]), Manifest::new([Entry::position_deletes("p")])]);
    let options = PlanOptions { split_size: NonZeroU64::new(target), ..PlanOptions::default() };
    let splits: Vec<_> = open(table.folder()).unwrap().plan(&options).unwrap().map(Result::unwrap).collect();
    let mut end = Some(0);
    for split in &splits {
        assert_eq!((Some(split.start), delete_paths(split)), (end, vec!["p"]));
        end = split.length.map(|length| split.start + length);
    }
    assert_eq!(end, None);
    splits.iter().map(|split| split.start).collect()
}

#[test]
fn splits_take_as_many_whole_row_groups_as_fit() {
    let offsets = [4, 104, 204, 704, 754];
    assert_eq!(starts(800, &offsets, 1), [0, 104, 204, 704, 754]);
    assert_eq!(starts(800, &offsets, 200), [0, 204, 704]);
    assert_eq!(starts(800, &offsets, 796), [0]);
    assert_eq!(starts(800, &offsets, 0), [0]);
}

#[test]
fn without_usable_offsets_the_cuts_are_even() {
    for offsets in [&[][..], &[4, 900], &[300, 4], &[-1, 4]] {
        assert_eq!(starts(900, offsets, 300), [0, 300, 600], "{offsets:?}");
    }
    assert_eq!(starts(-1, &[4, 100], 1), [0]);
    assert_eq!(starts(i64::MAX, &[], 1).len(), 10_000);
}

//! Which snapshot and which schema each choice gives.

use crampon_host::ErrorKind::NotFound;
use crampon_model::Schema;
use crampon_table::SnapshotChoice::{AsOf, Current, Id, Ref};
use crampon_table::{PlanOptions, Table};
use crampon_testkit::table::{Entry, Manifest, TestTable};
use serde_json::json;

use crate::{assert_fails, open, schema};

/// Snapshot N has N files and schema 0. The table was rolled back to snapshot 2, and then got schema 1.
fn rolled_back() -> (TestTable, Table) {
    let mut table = TestTable::new(&schema());
    ["a", "b", "c"].iter().for_each(|path| table.commit(&[Manifest::new([Entry::data(path)])]));
    table.evolve(&Schema { schema_id: 1, ..schema() });
    table.metadata["current-snapshot-id"] = json!(2);
    let log = [(99, 500), (1, 1000), (2, 2000), (3, 3000), (2, 4000)];
    table.metadata["snapshot-log"] = log.map(|(id, time)| json!({"snapshot-id": id, "timestamp-ms": time})).into();
    table.metadata["refs"] =
        json!({"audit": {"snapshot-id": 3, "type": "branch"}, "first": {"snapshot-id": 1, "type": "tag"}});
    table.save();
    let opened = open(table.folder()).unwrap();
    (table, opened)
}

#[test]
fn a_branch_has_the_current_schema_and_a_fixed_version_its_own() {
    let (_folder, table) = rolled_back();
    for (snapshot, files, schema_id) in [
        (Current, 2, 1),
        (Ref("main".into()), 2, 1),
        (Ref("audit".into()), 3, 1),
        (Ref("first".into()), 1, 0),
        (Id(2), 2, 0),
        (AsOf(1000), 1, 0),
        (AsOf(1999), 1, 0),
        (AsOf(3999), 3, 0),
        (AsOf(i64::MAX), 2, 0),
    ] {
        let plan = table.plan(&PlanOptions { snapshot: snapshot.clone(), ..PlanOptions::default() }).unwrap();
        assert_eq!((plan.description().schema.schema_id, plan.count()), (schema_id, files), "{snapshot:?}");
    }
    let refs: Vec<_> = table.snapshots().into_iter().map(|snapshot| snapshot.refs).collect();
    assert_eq!(refs, [["first"], ["main"], ["audit"]]);
}

#[test]
fn a_version_that_does_not_exist_is_explained() {
    let (_folder, table) = rolled_back();
    assert_fails(table.schema(&Ref("audti".into())), NotFound, &["no branch or tag `audti`", "`audit`"]);
    assert_fails(table.schema(&AsOf(499)), NotFound, &["history starts at 1970-01-01T00:00:00.500000+00:00"]);
    assert_fails(table.schema(&AsOf(i64::MIN)), NotFound, &["had no snapshot at"]);
    assert_fails(table.schema(&AsOf(500)), NotFound, &["no snapshot 99"]);
}

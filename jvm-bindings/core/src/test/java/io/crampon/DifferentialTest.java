package io.crampon;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.crampon.differential.EnginePlan;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Iceberg Java writes; our rows must equal those of its reader. */
class DifferentialTest {
    @TempDir
    Path folder;

    private TestTable withEveryKindOfDelete(long seed) throws IOException {
        TestTable table = new TestTable(folder.resolve("tåble \"𝄞\""), seed);
        DataFile first = table.append("north", 700);
        DataFile second = table.append("north", 500);
        DataFile third = table.append(null, 500);
        assertTrue(first.splitOffsets().size() > 2, "several row groups");
        table.deletePositions(first, 0.1);
        table.deletePositions(first, 0.3);
        table.deleteEqual(first, 200, "id");
        table.deleteEqual(third, 40, "name", "count");
        DataFile later = table.append("north", 300);
        table.deleteByVectors(seed % 2 == 0 ? 0.05 : 0.9, second, third, later);
        table.iceberg
                .updateSchema()
                .addColumn("precise", Types.TimestampNanoType.withoutZone())
                .addColumn("precise_zoned", Types.TimestampNanoType.withZone())
                .addColumn("nothing", Types.UnknownType.get())
                .addColumn("address", "zip", Types.IntegerType.get())
                .renameColumn("ratio", "share")
                .commit();
        table.append("south", 200);
        return table;
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2})
    void ourPlanOfEverySnapshot(long seed) throws IOException {
        TestTable table = withEveryKindOfDelete(seed);
        try (IcebergTable ours = IcebergTable.at(table.location()).open()) {
            for (Snapshot snapshot : table.iceberg.snapshots()) {
                Schema schema = table.iceberg.schemas().get(snapshot.schemaId());
                var theirs = IcebergGenerics.read(table.iceberg).useSnapshot(snapshot.snapshotId());
                var plan = ours.newPlan().snapshotId(snapshot.snapshotId()).batchSize(37);
                Rows.assertSame(TestTable.expected(theirs, schema), Rows.of(plan, null));
            }
            String[] paths = {"id", "address.city", "tags"};
            Schema selected = table.iceberg.schema().select(paths);
            Rows.assertSame(
                    TestTable.expected(IcebergGenerics.read(table.iceberg).project(selected), selected),
                    Rows.of(ours.newPlan().select(paths), null));
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {3, 4})
    void icebergsPlanInSmallSplitsThroughTheHostsStorage(long seed) throws IOException {
        TestTable table = withEveryKindOfDelete(seed);
        ScanDescription description = ScanDescription.builder(SchemaParser.toJson(table.iceberg.schema()))
                .addPartitionSpec(PartitionSpecParser.toJson(table.iceberg.spec()))
                .build();
        TestStorage storage = new TestStorage();
        List<List<Object>> rows = new ArrayList<>();
        try (Context context = Context.create();
                Scan scan = Scan.create(context, storage, description);
                var tasks = table.iceberg.newScan().planFiles()) {
            for (FileScanTask task : tasks) {
                EnginePlan.splits(task, 7000).forEach(split -> rows.addAll(Rows.of(scan, split)));
            }
            assertEquals(rows.size(), context.metric("rows-returned"));
            assertEquals(2200 - rows.size(), context.metric("rows-deleted"));
            assertEquals(7, context.metric("deletes-loaded"), "each delete file and vector is parsed once");
        }
        Rows.assertSame(table.expected(), Rows.sorted(rows));
        assertEquals(0, storage.openFiles.get());
    }

    @Test
    void aMovedTable() throws IOException {
        TestTable table = withEveryKindOfDelete(5);
        List<List<Object>> expected = table.expected();
        String moved =
                Files.move(Path.of(table.location()), folder.resolve("moved")).toString();
        TestStorage storage = new TestStorage();
        try (IcebergTable ours = IcebergTable.at(moved)
                .storage(storage)
                .relocate(table.location(), moved)
                .open()) {
            Rows.assertSame(expected, Rows.of(ours.newPlan(), storage));
        }
    }
}

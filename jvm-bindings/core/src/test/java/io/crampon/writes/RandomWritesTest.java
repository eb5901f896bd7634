package io.crampon.writes;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;

import io.crampon.Batch;
import io.crampon.Context;
import io.crampon.IcebergTable;
import io.crampon.Plan;
import io.crampon.Scan;
import io.crampon.SplitDescription;
import io.crampon.SplitReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The command and Iceberg Java take turns at changing a table, and after each step both must read what a model holds.
 * The properties {@code crampon.seed} and {@code crampon.tables} give the first seed and how many.
 */
class RandomWritesTest {
    private static final int STEPS = 25;

    @Test
    void bothReadersAgreeWithTheModel(@TempDir Path root) {
        long first = Long.getLong("crampon.seed", 0);
        LongStream.range(first, first + Integer.getInteger("crampon.tables", 4))
                .parallel()
                .forEach(seed -> {
                    List<String> history = new ArrayList<>();
                    try {
                        run(seed, root.resolve(Long.toString(seed)).toString(), history);
                    } catch (IOException | RuntimeException | AssertionError failure) {
                        throw new AssertionError("seed " + seed + ", after " + history, failure);
                    }
                });
    }

    private interface Step {
        void run() throws IOException;
    }

    private static void run(long seed, String location, List<String> history) throws IOException {
        Model model = new Model(new Random(new SplittableRandom(seed).nextLong()));
        CramponSteps ours = new CramponSteps(model, location);
        ours.create(2 + (int) (seed % 2));
        Table table = new HadoopTables(new Configuration()).load(location);
        IcebergSteps theirs = new IcebergSteps(model, table);
        Map<String, List<Map<String, Object>>> tagged = new HashMap<>();
        Step tag = () -> {
            String name = "tag" + history.size();
            long id = table.currentSnapshot().snapshotId();
            table.manageSnapshots().createTag(name, id).commit();
            tagged.put(name, readInJava(IcebergGenerics.read(table).useSnapshot(id)));
        };
        List<Map.Entry<String, Step>> steps = List.of(
                Map.entry("insert", ours::insert),
                Map.entry("delete", ours::delete),
                Map.entry("update", ours::update),
                Map.entry("merge", ours::merge),
                Map.entry("alter", ours::alter),
                Map.entry("compact", ours::compact),
                Map.entry("expire", ours::expire),
                Map.entry("Java's append", theirs::append),
                Map.entry("Java's delete", theirs::delete),
                Map.entry("Java's evolution", theirs::evolve),
                Map.entry("Java's maintenance", theirs::maintain),
                Map.entry("tag", tag));
        Map<Object, Object> rowIds = new HashMap<>();
        while (history.size() < STEPS) {
            Map.Entry<String, Step> step = model.pick(steps);
            history.add(step.getKey());
            step.getValue().run();
            table.refresh();
            compare(model, table);
            checkTotals(table);
            checkLineage(table, rowIds);
        }
        for (var entry : tagged.entrySet()) {
            long id = table.snapshot(entry.getKey()).snapshotId();
            assertEquals(
                    entry.getValue(), readInJava(IcebergGenerics.read(table).useSnapshot(id)));
        }
    }

    private static void compare(Model model, Table table) throws IOException {
        List<Map<String, Object>> expected = List.copyOf(model.rows.values());
        assertEquals(expected, readInJava(IcebergGenerics.read(table)), "Iceberg Java");
        assertEquals(expected, readInCrampon(table, "true"), "Crampon");
        for (int left = 2; left > 0; left--) {
            Model.Condition condition = model.condition();
            var matching = expected.stream().filter(condition.test()).toList();
            assertEquals(
                    matching,
                    readInJava(IcebergGenerics.read(table).where(condition.iceberg())),
                    "Iceberg Java, " + condition.sql());
            assertEquals(matching, readInCrampon(table, condition.sql()), "Crampon, " + condition.sql());
        }
    }

    private static void checkTotals(Table table) {
        Snapshot snapshot = table.currentSnapshot();
        long rows = 0;
        long deleteFiles = 0;
        for (ManifestFile manifest : snapshot.dataManifests(table.io())) {
            rows += manifest.addedRowsCount() + manifest.existingRowsCount();
        }
        for (ManifestFile manifest : snapshot.deleteManifests(table.io())) {
            deleteFiles += manifest.addedFilesCount() + manifest.existingFilesCount();
        }
        assertEquals(Long.toString(rows), snapshot.summary().get("total-records"));
        assertEquals(Long.toString(deleteFiles), snapshot.summary().get("total-delete-files"));
    }

    /** A row keeps its id for life, and shares it with no other. */
    private static void checkLineage(Table table, Map<Object, Object> rowIds) throws IOException {
        if (table.currentSnapshot().firstRowId() == null) {
            return;
        }
        Schema lineage = TypeUtil.join(table.schema().select("id"), new Schema(MetadataColumns.ROW_ID));
        try (var records = IcebergGenerics.read(table).project(lineage).build()) {
            for (Record record : records) {
                assertNotNull(record.get(1));
                assertEquals(rowIds.computeIfAbsent(record.get(0), id -> record.get(1)), record.get(1));
            }
        }
        assertEquals(rowIds.size(), Set.copyOf(rowIds.values()).size());
    }

    private static List<Map<String, Object>> readInJava(IcebergGenerics.ScanBuilder scan) throws IOException {
        List<Map<String, Object>> rows = new ArrayList<>();
        try (var records = scan.build()) {
            records.forEach(record -> rows.add(flatten(record.struct(), "", record, new HashMap<>())));
        }
        return byId(rows);
    }

    private static List<Map<String, Object>> readInCrampon(Table table, String condition) {
        List<Map<String, Object>> rows = new ArrayList<>();
        try (Context context = Context.create();
                IcebergTable ours = IcebergTable.at(table.location()).open();
                Plan plan = ours.newPlan().where(condition).build();
                Scan scan = Scan.create(context, plan.scan())) {
            for (SplitDescription split; (split = plan.nextSplit()) != null; ) {
                try (SplitReader reader = scan.open(split)) {
                    for (Batch batch; (batch = reader.next()) != null; batch.close()) {
                        for (int index = 0; index < batch.rowCount(); index++) {
                            int row = index;
                            var values = batch.columns().stream()
                                    .map(column -> column.get(row))
                                    .toList();
                            rows.add(flatten(table.schema().asStruct(), "", values, new HashMap<>()));
                        }
                    }
                }
            }
        }
        return byId(rows);
    }

    private static Map<String, Object> flatten(
            Types.StructType type, String prefix, Object struct, Map<String, Object> row) {
        for (int place = 0; place < type.fields().size(); place++) {
            Types.NestedField field = type.fields().get(place);
            Object value = struct instanceof Record record ? record.get(place) : ((List<?>) struct).get(place);
            if (field.type().isStructType()) {
                flatten(field.type().asStructType(), field.name() + ".", value, row);
            } else if (!MetadataColumns.isMetadataColumn(field.name())) {
                row.put(prefix + field.name(), value instanceof Integer number ? Long.valueOf(number) : value);
            }
        }
        return row;
    }

    private static List<Map<String, Object>> byId(List<Map<String, Object>> rows) {
        return rows.stream()
                .sorted(Comparator.comparing(row -> (Long) row.get("id")))
                .toList();
    }
}

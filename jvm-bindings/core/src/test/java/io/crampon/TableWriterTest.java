package io.crampon;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.apache.arrow.c.ArrowArray;
import org.apache.arrow.c.ArrowSchema;
import org.apache.arrow.c.Data;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ContentFileParser;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.puffin.Puffin;
import org.apache.iceberg.util.JsonUtil;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A worker writes with Crampon, and Iceberg Java commits and reads. */
class TableWriterTest {
    private final Context context = Context.create();
    private final TestStorage storage = new TestStorage();
    private TestTable source;
    private TestTable target;
    private Path folder;

    @BeforeEach
    void createTables(@TempDir Path root) throws IOException {
        source = new TestTable(root.resolve("source"), 2);
        target = new TestTable(root.resolve("target"), 3);
        folder = Files.createDirectory(root.resolve("written"));
    }

    @AfterEach
    void everythingIsGivenBack() {
        assertEquals(0, storage.openFiles.get());
        context.close();
    }

    private WriteDescription.Builder describe(TestTable table) {
        return WriteDescription.builder(
                        SchemaParser.toJson(table.iceberg.schema()),
                        folder.toString(),
                        TableUtil.formatVersion(table.iceberg))
                .addPartitionSpec(PartitionSpecParser.toJson(table.iceberg.spec()))
                .properties(table.iceberg.properties());
    }

    private void eachBatch(Function<Plan.Builder, Plan.Builder> query, BiConsumer<SplitDescription, Batch> visit) {
        try (IcebergTable table = IcebergTable.at(source.location()).open();
                Plan plan = query.apply(table.newPlan().batchSize(64)).build();
                Scan scan = Scan.create(context, plan.scan())) {
            for (SplitDescription split; (split = plan.nextSplit()) != null; ) {
                try (SplitReader reader = scan.open(split)) {
                    for (Batch batch; (batch = reader.next()) != null; batch.close()) {
                        visit.accept(split, batch);
                    }
                }
            }
        }
    }

    private List<String> copy(WriteDescription.Builder description) {
        try (TableWriter writer = TableWriter.create(context, storage, description.build())) {
            eachBatch(plan -> plan, (split, batch) -> writer.write(batch));
            return writer.finish();
        }
    }

    private static List<ContentFile<?>> commit(TestTable table, List<String> descriptions, DeleteFile... replaced) {
        List<ContentFile<?>> files = new ArrayList<>();
        RowDelta delta = table.iceberg.newRowDelta();
        if (table.iceberg.currentSnapshot() != null) {
            delta.validateFromSnapshot(table.iceberg.currentSnapshot().snapshotId());
        }
        for (String json : descriptions) {
            ContentFile<?> file = JsonUtil.parse(json, node -> ContentFileParser.fromJson(node, table.iceberg.specs()));
            delta = file instanceof DataFile rows ? delta.addRows(rows) : delta.addDeletes((DeleteFile) file);
            files.add(file);
        }
        List.of(replaced).forEach(delta::removeDeletes);
        delta.commit();
        return files;
    }

    private long filesInFolder() throws IOException {
        try (var files = Files.list(folder)) {
            return files.count();
        }
    }

    @Test
    void everyTypeArrivesWithTheMetricsThatIcebergJavaGivesIt() throws IOException {
        DataFile theirs = source.append("north", 900);
        ContentFile<?> ours = commit(target, copy(describe(target))).get(0);
        Rows.assertSame(source.expected(), target.expected());
        assertEquals("north", ours.partition().get(0, String.class));
        assertEquals(Files.size(Path.of(ours.location())), ours.fileSizeInBytes());
        assertTrue(ours.splitOffsets().size() > 1 && ours.splitOffsets().get(0) == 4);
        assertEquals(theirs.columnSizes().keySet(), ours.columnSizes().keySet());
        assertEquals(theirs.valueCounts(), ours.valueCounts());
        assertEquals(theirs.nullValueCounts(), ours.nullValueCounts());
        assertEquals(theirs.nanValueCounts(), ours.nanValueCounts());
        assertEquals(withoutUuid(theirs.lowerBounds()), ours.lowerBounds());
        assertEquals(withoutUuid(theirs.upperBounds()), ours.upperBounds());
    }

    private Map<Integer, ByteBuffer> withoutUuid(Map<Integer, ByteBuffer> bounds) {
        Map<Integer, ByteBuffer> others = new HashMap<>(bounds);
        others.remove(source.iceberg.schema().findField("uuid").fieldId());
        return others;
    }

    @Test
    void filesAreRolledByPartitionAndSize() throws IOException {
        for (String region : List.of("north", "south", "north", "a/b=c")) {
            source.append(region, 700);
        }
        var description =
                describe(target).bufferBytes(50_000).properties(Map.of("write.target-file-size-bytes", "60000"));
        List<ContentFile<?>> files = commit(target, copy(description));
        Rows.assertSame(source.expected(), target.expected());
        assertTrue(files.size() > 4, files.size() + " files");
        files.forEach(file -> assertTrue(file.fileSizeInBytes() < 120_000, file.fileSizeInBytes() + " bytes"));
        assertEquals(0, context.metric("memory-used"));
    }

    private List<String> deleteByPosition(String condition) {
        try (TableWriter writer =
                TableWriter.create(context, storage, describe(source).build())) {
            eachBatch(plan -> plan.select("_pos").where(condition), (split, batch) -> {
                long[] positions = new long[batch.rowCount()];
                batch.column(0).copyLongs(0, positions, 0, positions.length);
                writer.deletePositions(split, positions);
            });
            return writer.finish();
        }
    }

    private void assertIds(long first, long end) throws IOException {
        assertEquals(
                LongStream.range(first, end).boxed().toList(),
                source.expected().stream().map(row -> row.get(0)).toList());
    }

    @Test
    void aVectorTakesInTheDeletesBeforeIt() throws IOException {
        source.append("north", 300);
        commit(source, deleteByPosition("id < 50"));
        assertIds(50, 300);
        source.iceberg.updateProperties().set("format-version", "3").commit();
        DeleteFile first =
                (DeleteFile) commit(source, deleteByPosition("id < 100")).get(0);
        assertIds(100, 300);
        ContentFile<?> second =
                commit(source, deleteByPosition("id >= 290"), first).get(0);
        assertIds(100, 290);
        assertEquals(110, second.recordCount());
        try (var puffin =
                Puffin.read(source.iceberg.io().newInputFile(second.location())).build()) {
            assertEquals(
                    "110", puffin.fileMetadata().blobs().get(0).properties().get("cardinality"));
        }
    }

    @Test
    void equalityDeletesGoToTheirPartitionsWithOnlyTheirKeys() throws IOException {
        source.append("north", 100);
        source.append("south", 100);
        try (TableWriter writer = TableWriter.create(
                context, storage, describe(source).addEqualityId(1).build())) {
            eachBatch(plan -> plan.where("id < 130"), (split, batch) -> writer.deleteEqual(batch));
            List<ContentFile<?>> files = commit(source, writer.finish());
            assertEquals(2, files.size());
            assertEquals(Set.of(1), files.get(0).columnSizes().keySet());
        }
        assertIds(130, 200);
        try (TableWriter writer =
                TableWriter.create(context, describe(source).addEqualityId(1).build())) {
            Rows.assertFails(
                    CramponException.InvalidArgument.class,
                    "need the column region",
                    () -> eachBatch(plan -> plan.select("id"), (split, batch) -> writer.deleteEqual(batch)));
        }
    }

    @Test
    void abortingAndClosingEarlyRemoveTheFiles() throws IOException {
        source.append("north", 100);
        try (TableWriter writer =
                TableWriter.create(context, storage, describe(target).build())) {
            eachBatch(plan -> plan, (split, batch) -> writer.write(batch));
            assertEquals(1, filesInFolder());
        }
        assertEquals(0, filesInFolder());
        try (TableWriter writer =
                TableWriter.create(context, storage, describe(target).build())) {
            eachBatch(plan -> plan, (split, batch) -> writer.write(batch));
            assertFalse(writer.finish().isEmpty());
            writer.abort();
            assertEquals(0, filesInFolder());
            Rows.assertFails(CramponException.Closed.class, "aborted", writer::finish);
        }
    }

    @Test
    void aFailureOfAnyStorageCallReachesTheCallerAndLeavesNoFile() throws IOException {
        source.append("north", 2500);
        source.append("south", 100);
        AtomicInteger calls = new AtomicInteger();
        storage.hook = calls::incrementAndGet;
        int kept = copy(describe(target)).size();
        assertTrue(calls.get() >= 6);
        IOException full = new IOException("the disk is full");
        for (int failing = calls.get(); failing > 0; failing--) {
            AtomicInteger left = new AtomicInteger(failing);
            storage.hook = () -> {
                if (left.decrementAndGet() == 0) {
                    throw full;
                }
            };
            assertSame(
                    full,
                    Rows.assertFails(CramponException.Io.class, ".parquet", () -> copy(describe(target)))
                            .getCause());
            assertEquals(kept, filesInFolder());
        }
    }

    @Test
    void arrowJavaHandsOverItsBuffers() throws IOException {
        // Closing the allocator fails unless the writer has released them.
        try (var allocator = new RootAllocator();
                var ids = new IntVector("ID", allocator);
                var regions = new VarCharVector("region", allocator);
                var array = ArrowArray.allocateNew(allocator);
                var schema = ArrowSchema.allocateNew(allocator);
                TableWriter writer =
                        TableWriter.create(context, describe(source).build())) {
            for (int row = 0; row < 10; row++) {
                ids.setSafe(row, row);
                regions.setSafe(row, ("r" + row % 3).getBytes(UTF_8));
            }
            VectorSchemaRoot root = VectorSchemaRoot.of(ids, regions);
            root.setRowCount(10);
            Data.exportVectorSchemaRoot(allocator, root, null, array, schema);
            writer.write(array.memoryAddress(), schema.memoryAddress());
            schema.release();
            assertEquals(3, commit(source, writer.finish()).size());
        }
        assertIds(0, 10);
    }
}

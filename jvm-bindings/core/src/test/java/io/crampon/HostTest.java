package io.crampon;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.crampon.icu4j.Icu4jCollation;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.function.ToLongBiFunction;
import java.util.stream.Stream;
import org.apache.iceberg.Files;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What engines do to a library: small stacks, and plugins that come and go. */
class HostTest extends ScanFixture {
    private static <T> T onASmallStack(Callable<T> work) throws Exception {
        FutureTask<T> task = new FutureTask<>(work);
        // Just under 256 KB, because glibc hands out a dead thread's stack if it is at most four times as large.
        new Thread(null, task, "small stack", 248 << 10).start();
        return task.get();
    }

    @Test
    void aSmallStackPlansAndReadsATable() throws Exception {
        String condition = "(".repeat(30) + "region COLLATE de_CI = 'NORTH'" + ")".repeat(30);
        Rows.assertSame(table.expected(), onASmallStack(() -> {
            try (IcebergTable ours =
                    IcebergTable.at(table.location()).storage(storage).open()) {
                assertThrows(CramponException.class, ours.newPlan().where("(".repeat(10_000) + "id = 1")::build);
                return Rows.of(ours.newPlan().where(condition), storage);
            }
        }));
    }

    @Test
    void aSmallStackFillsACollationFromIcu4j() throws Exception {
        byte[] text = "가\u0323\u0301ﷺ".repeat(5000).getBytes(UTF_8);
        assertEquals(0, onASmallStack(() -> Icu4jCollation.forName("hu_CI").compare(text, text.clone())));
        assertEquals(true, onASmallStack(() -> Icu4jCollation.forName("hu_CI").contains(text, "ﷺ".getBytes(UTF_8))));
    }

    @Test
    void aSmallStackReadsNestedColumnsOrRefusesThem(@TempDir Path folder) throws Exception {
        readNestedLists(folder, 8);
        Throwable refusal = assertThrows(ExecutionException.class, () -> readNestedLists(folder, 31));
        assertInstanceOf(CramponException.Unsupported.class, refusal.getCause());
    }

    private void readNestedLists(Path folder, int levels) throws Exception {
        Type type = Types.StringType.get();
        Object value = "x";
        for (int depth = 1; depth <= levels; depth++) {
            type = Types.ListType.ofOptional(depth, type);
            value = List.of(value);
        }
        Schema schema = new Schema(Types.NestedField.optional(100, "deep", type));
        String path = folder.resolve(levels + ".parquet").toString();
        try (FileAppender<Record> writer = Parquet.write(Files.localOutput(path))
                .schema(schema)
                .createWriterFunc(GenericParquetWriter::create)
                .build()) {
            writer.add(GenericRecord.create(schema).copy("deep", value));
        }
        ScanDescription deep =
                ScanDescription.builder(SchemaParser.toJson(schema)).build();
        assertEquals(List.of(List.of(value)), onASmallStack(() -> {
            try (Scan nested = Scan.create(context, storage, deep)) {
                return Rows.of(
                        nested,
                        SplitDescription.builder(path, FileFormat.PARQUET, -1).build());
            }
        }));
    }

    @Test
    void classLoadersScanAtOnceAndAreDiscardedBeforeTheirThreadsEnd() throws Exception {
        long rows = table.expected().size();
        ExecutorService threads = Executors.newFixedThreadPool(3);
        for (int round = 0; round < 2; round++) {
            List<Callable<Long>> plugins = List.of(this::scanAsAPlugin, this::scanAsAPlugin, this::scanAsAPlugin);
            List<Long> counts = new ArrayList<>();
            for (var count : threads.invokeAll(plugins)) {
                counts.add(count.get());
            }
            assertEquals(List.of(rows, rows, rows), counts);
            System.gc();
        }
        threads.shutdown();
        assertEquals(rows, new Workload().applyAsLong(description.json(), split.json()));
    }

    @SuppressWarnings("unchecked")
    private long scanAsAPlugin() throws IOException, ReflectiveOperationException {
        URL[] folders = Stream.of(Scan.class, Workload.class)
                .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
                .toArray(URL[]::new);
        try (var loader = new URLClassLoader(folders, ClassLoader.getPlatformClassLoader())) {
            assertNotSame(Scan.class, loader.loadClass(Scan.class.getName()));
            Object work =
                    loader.loadClass(Workload.class.getName()).getConstructor().newInstance();
            return ((ToLongBiFunction<String, String>) work).applyAsLong(description.json(), split.json());
        }
    }
}

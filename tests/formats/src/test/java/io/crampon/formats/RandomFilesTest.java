package io.crampon.formats;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.facebook.presto.orc.DefaultOrcWriterFlushPolicy;
import com.facebook.presto.orc.OrcWriterOptions;
import com.facebook.presto.orc.metadata.DwrfStripeCacheMode;
import com.facebook.presto.orc.writer.StreamLayoutFactory;
import io.airlift.units.DataSize;
import io.crampon.Context;
import io.crampon.FileFormat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TimeZone;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.orc.CompressionKind;
import org.apache.orc.OrcConf;
import org.apache.orc.OrcFile;
import org.apache.orc.TypeDescription;
import org.junit.jupiter.api.Test;

/**
 * Apache's writer and Presto's each make a file for each seed, with random settings, and Crampon must read it exactly.
 * The properties {@code crampon.seed} and {@code crampon.files} give the first seed and how many.
 * A file that fails is kept.
 */
class RandomFilesTest {
    private static final int SAMPLE = 150;
    private static final int QUERIES = 5;
    private static final Path FILES = Path.of("target/random-files").toAbsolutePath();
    private static final String[] ZONES = {
        "UTC", "UTC", "America/Los_Angeles", "Europe/Berlin", "Australia/Lord_Howe", "Asia/Kolkata", "GMT+08:00", "EST"
    };

    private interface Writer {
        /** Returns the rows that the file holds. */
        List<List<Object>> write(RandomContent content, Path file) throws IOException;
    }

    private int flatMaps;

    @Test
    void filesOfApacheOrcReadBack() throws IOException {
        compare(FileFormat.ORC, RandomFilesTest::writeOrc, "pages-pruned-by-statistics", "pages-skipped");
    }

    @Test
    void filesOfPrestoReadBack() throws IOException {
        boolean isSample = compare(FileFormat.DWRF, this::writeDwrf, "pages-pruned-by-statistics", "pages-skipped");
        assertTrue(!isSample || flatMaps > 20, "only " + flatMaps + " flat maps");
    }

    /** Returns whether there were enough files to expect every feature. */
    private static boolean compare(FileFormat format, Writer writer, String... metrics) throws IOException {
        long first = Long.getLong("crampon.seed", 0);
        int count = Integer.getInteger("crampon.files", SAMPLE);
        List<Long> failed = new ArrayList<>();
        try (Context context = Context.create()) {
            for (long seed = first; seed < first + count; seed++) {
                Path file = Files.createDirectories(FILES)
                        .resolve(seed + "." + format.name().toLowerCase(Locale.ROOT));
                RandomContent content = new RandomContent(seed, format == FileFormat.DWRF);
                try {
                    List<List<Object>> rows = writer.write(content, file);
                    for (int query = 0; query < QUERIES; query++) {
                        new RandomQuery(content.random, content.schema, rows, query == 0).check(context, file, format);
                    }
                    Files.delete(file);
                } catch (IOException | RuntimeException | AssertionError failure) {
                    new AssertionError(file + ", " + content.schema, failure).printStackTrace();
                    failed.add(seed);
                }
            }
            assertEquals(List.of(), failed, "seeds that failed");
            for (String metric : metrics) {
                assertTrue(count < SAMPLE || context.metric(metric) > 0, metric);
            }
        }
        return count >= SAMPLE;
    }

    /** A writer's zone and calendar change what a time means, so Apache's reader says what the file holds. */
    private static List<List<Object>> writeOrc(RandomContent content, Path file) throws IOException {
        Configuration settings = new Configuration(false);
        OrcConf.STRIPE_ROW_COUNT.setLong(settings, content.of(700, 2500, 100_000));
        OrcConf.DICTIONARY_KEY_SIZE_THRESHOLD.setDouble(settings, content.of(0.0, 0.8, 1.0));
        OrcFile.WriterOptions options = OrcFile.writerOptions(settings)
                .setSchema(content.schema)
                .version(content.of(OrcFile.Version.V_0_11, OrcFile.Version.V_0_12, OrcFile.Version.V_0_12))
                .compress(CompressionKind.valueOf(content.of("NONE", "ZLIB", "SNAPPY", "LZO", "LZ4", "ZSTD")))
                .bufferSize(content.of(100, 1024, 65_536))
                .enforceBufferSize()
                .encodingStrategy(content.of(OrcFile.EncodingStrategy.values()))
                .rowIndexStride(content.of(0, 1000, 1000, 1013, 10_000))
                .setProlepticGregorian(content.random.nextBoolean());
        if (options.getRowIndexStride() > 0) {
            options.bloomFilterColumns(content.of("", "*"));
        }
        TimeZone original = TimeZone.getDefault();
        try {
            TimeZone.setDefault(TimeZone.getTimeZone(content.of(ZONES)));
            ApacheWriter.write(file, options, content.rows, content.of(100, 1024));
        } finally {
            TimeZone.setDefault(original);
        }
        boolean hasTimes = content.schema.toString().matches(".*(date|timestamp).*");
        return hasTimes ? new ApacheReader(file, 1024).all() : content.rows;
    }

    private List<List<Object>> writeDwrf(RandomContent content, Path file) throws IOException {
        List<TypeDescription> columns = content.schema.getChildren();
        Set<Integer> flat = IntStream.range(0, columns.size())
                .filter(index -> columns.get(index).getCategory() == TypeDescription.Category.MAP)
                .filter(index -> content.random.nextInt(4) > 0)
                .boxed()
                .collect(Collectors.toSet());
        flatMaps += flat.size();
        OrcWriterOptions options = OrcWriterOptions.builder()
                .withFlushPolicy(DefaultOrcWriterFlushPolicy.builder()
                        .withStripeMaxRowCount(content.of(700, 2500, 100_000))
                        .build())
                .withRowGroupMaxRowCount(content.of(100, 333, 10_000))
                .withMaxCompressionBufferSize(new DataSize(content.of(8, 256), DataSize.Unit.KILOBYTE))
                .withStreamLayoutFactory(content.of(
                        new StreamLayoutFactory.StreamSizeLayoutFactory(),
                        new StreamLayoutFactory.ColumnSizeLayoutFactory()))
                .withIntegerDictionaryEncodingEnabled(content.random.nextBoolean())
                .withStringDictionaryEncodingEnabled(content.random.nextInt(4) > 0)
                .withStringDictionarySortingEnabled(content.random.nextBoolean())
                .withDwrfStripeCacheEnabled(content.random.nextBoolean())
                .withDwrfStripeCacheMode(content.of(DwrfStripeCacheMode.values()))
                .withDwrfStripeCacheMaxSize(new DataSize(content.of(1, 8192), DataSize.Unit.KILOBYTE))
                .withFlattenedColumns(flat)
                .withMapStatisticsEnabled(content.random.nextBoolean())
                .build();
        var codec = content.of(com.facebook.presto.orc.metadata.CompressionKind.values());
        PrestoWriter.write(file, content.schema, codec, options, content.rows);
        return content.rows;
    }
}

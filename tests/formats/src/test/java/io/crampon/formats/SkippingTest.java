package io.crampon.formats;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.facebook.presto.orc.DefaultOrcWriterFlushPolicy;
import com.facebook.presto.orc.OrcWriterOptions;
import io.crampon.Context;
import io.crampon.CramponException;
import io.crampon.FileFormat;
import io.crampon.Filter;
import io.crampon.ScanDescription;
import io.crampon.SplitDescription;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.orc.CompressionKind;
import org.apache.orc.OrcConf;
import org.apache.orc.OrcFile;
import org.apache.orc.TypeDescription;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a scan leaves unread and undecoded. */
class SkippingTest {
    private static final int ROWS = 200_000;
    private static final int ROW_GROUP = 10_000;
    private static final TypeDescription SCHEMA =
            TypeDescription.fromString("struct<id:bigint,key:bigint,text:string,pair:struct<small:int,large:double>>");
    private static final List<List<Object>> CONTENT =
            LongStream.range(0, ROWS).mapToObj(SkippingTest::row).toList();

    private final Context context = Context.create();

    @TempDir
    Path folder;

    /** Keys are even and in no order. */
    private static List<Object> row(long id) {
        SplittableRandom random = new SplittableRandom(id);
        return List.of(id, random.nextLong() * 2, "text " + random.nextLong(), List.of(7, random.nextDouble()));
    }

    @AfterEach
    void closeContext() {
        context.close();
    }

    @ParameterizedTest
    @EnumSource(names = {"ORC", "DWRF"})
    void theLastRowsOfAStripeAreReadWithoutTheRest(FileFormat format) throws IOException {
        Path file = write(format, ROWS);
        byte[] bytes = Files.readAllBytes(file);
        // The middle of the file lies in the middle of the largest stream, that of the text.
        Arrays.fill(bytes, bytes.length * 45 / 100, bytes.length * 55 / 100, (byte) 0xff);
        Files.write(file, bytes);

        var last = Schemas.scan(SCHEMA).filter(Filter.field(1).atLeast(ROWS - 1000L));
        assertEquals(CONTENT.subList(ROWS - 1000, ROWS), read(last, file, format));
        assertEquals(ROWS - ROW_GROUP, context.metric("rows-skipped"));
        assertTrue(
                context.metric("bytes-read") < bytes.length / 4, context.metric("bytes-read") + " of " + bytes.length);
        assertThrows(CramponException.Corrupt.class, () -> read(Schemas.scan(SCHEMA), file, format));
    }

    @ParameterizedTest
    @EnumSource(names = {"ORC", "DWRF"})
    void positionsCountFromTheStartOfTheFileThoughStripesArePruned(FileFormat format) throws IOException {
        Path file = write(format, ROWS / 4);
        var ends = Schemas.scan(SCHEMA)
                .projection(Schemas.struct(List.of(RandomQuery.POSITION)))
                .filter(Filter.field(1).in(List.of(3L, ROWS - 3L)));
        assertEquals(List.of(List.of(3L), List.of(ROWS - 3L)), read(ends, file, format));
        assertEquals(2, context.metric("row-groups-read"));
    }

    @ParameterizedTest
    @EnumSource(names = {"ORC", "DWRF"})
    void aFieldOfAStructIsReadWithoutItsSibling(FileFormat format) throws IOException {
        Path file = write(format, ROWS);
        String small = Schemas.field("small", SCHEMA.findSubtype("pair.small"));
        String pair = "{\"id\":4,\"name\":\"pair\",\"required\":false,\"type\":" + Schemas.struct(List.of(small)) + "}";
        List<List<Object>> rows = read(Schemas.scan(SCHEMA).projection(Schemas.struct(List.of(pair))), file, format);
        assertEquals(List.of(List.of(List.of(7))), rows.stream().distinct().toList());
        assertEquals(ROWS, rows.size());
        assertTrue(context.metric("bytes-read") < ROWS * Double.BYTES / 4, context.metric("bytes-read") + " bytes");
    }

    @Test
    void bloomFiltersRuleOutStripesAndRowGroupsButNeverForACollation() throws IOException {
        Path file = write(FileFormat.ORC, ROWS / 2);
        List<Object> wanted = CONTENT.get(123_456);
        var byKey = Schemas.scan(SCHEMA).filter(Filter.field(2).equalTo(wanted.get(1)));
        assertEquals(List.of(wanted), read(byKey, file, FileFormat.ORC));
        assertEquals(1, context.metric("row-groups-pruned-by-bloom-filter"));
        assertEquals(ROWS - ROW_GROUP, context.metric("rows-skipped"));

        String capitals = wanted.get(2).toString().replace("text", "TEXT");
        var byText = Schemas.scan(SCHEMA)
                .filter(Filter.field(3).collate("UNICODE_CI").equalTo(capitals));
        assertEquals(List.of(wanted), read(byText, file, FileFormat.ORC));
    }

    private List<List<Object>> read(ScanDescription.Builder scan, Path file, FileFormat format) throws IOException {
        var split = SplitDescription.builder(file.toString(), format, Files.size(file));
        return new CramponReader(context, scan.build(), split.build()).all();
    }

    private Path write(FileFormat format, int stripeRows) throws IOException {
        Path file = folder.resolve("data");
        if (format == FileFormat.DWRF) {
            var policy = DefaultOrcWriterFlushPolicy.builder().withStripeMaxRowCount(stripeRows);
            var options =
                    OrcWriterOptions.builder().withFlushPolicy(policy.build()).withRowGroupMaxRowCount(ROW_GROUP);
            var codec = com.facebook.presto.orc.metadata.CompressionKind.ZSTD;
            PrestoWriter.write(file, SCHEMA, codec, options.build(), CONTENT);
        } else {
            Configuration settings = new Configuration(false);
            OrcConf.STRIPE_ROW_COUNT.setLong(settings, stripeRows);
            var options = OrcFile.writerOptions(settings)
                    .setSchema(SCHEMA)
                    .compress(CompressionKind.ZSTD)
                    .bufferSize(1 << 16)
                    .rowIndexStride(ROW_GROUP)
                    .bloomFilterColumns("key,text")
                    .bloomFilterFpp(0.0001);
            ApacheWriter.write(file, options, CONTENT, 1000);
        }
        return file;
    }
}

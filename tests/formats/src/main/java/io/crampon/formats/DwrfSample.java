package io.crampon.formats;

import com.facebook.presto.orc.DefaultOrcWriterFlushPolicy;
import com.facebook.presto.orc.OrcWriterOptions;
import com.facebook.presto.orc.metadata.CompressionKind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import org.apache.orc.TypeDescription;

/** Writes the data file and delete files that {@code tests/c/dwrf.c} reads. */
public final class DwrfSample {
    private static final int ROWS = 10_000;

    private DwrfSample() {}

    /** Takes a folder. */
    public static void main(String[] arguments) throws IOException {
        // The position deletes must spell the path as it was given.
        Path folder = Path.of(arguments[0]);
        Files.createDirectories(folder);
        Path data = folder.resolve("data.dwrf");
        write(data, "struct<id:bigint,name:string>", ROWS, row -> List.of(row, "name " + row % 7));
        write(
                folder.resolve("positions.dwrf"),
                "struct<file_path:string,pos:bigint>",
                ROWS / 10,
                row -> List.of(data.toString(), row * 10 + 1));
        write(folder.resolve("names.dwrf"), "struct<name:string>", 2, row -> List.of("name " + (row + 3)));
    }

    private static void write(Path file, String schema, int count, LongFunction<List<Object>> row) throws IOException {
        OrcWriterOptions options = OrcWriterOptions.builder()
                .withFlushPolicy(DefaultOrcWriterFlushPolicy.builder()
                        .withStripeMaxRowCount(3000)
                        .build())
                .withRowGroupMaxRowCount(1000)
                .build();
        var rows = LongStream.range(0, count).mapToObj(row).toList();
        PrestoWriter.write(file, TypeDescription.fromString(schema), CompressionKind.ZSTD, options, rows);
    }
}

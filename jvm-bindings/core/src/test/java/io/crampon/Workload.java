package io.crampon;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.function.ToLongBiFunction;

/** A scan through Java storage and some collation, with no class but Crampon's, so that any class loader can run it. */
public final class Workload implements ToLongBiFunction<String, String> {
    /** Takes the JSON of a scan and a split, and gives the number of rows. */
    @Override
    public long applyAsLong(String scanJson, String splitJson) {
        if (!Collation.forName("de_CI_AI").contains("Müller".getBytes(UTF_8), "ULL".getBytes(UTF_8))) {
            throw new AssertionError("Müller does not contain ULL");
        }
        try (Context context = Context.create();
                Scan scan = Scan.create(context, new TestStorage(), new ScanDescription(scanJson));
                SplitReader reader = scan.open(new SplitDescription(splitJson))) {
            long rows = 0;
            for (Batch batch; (batch = reader.next()) != null; batch.close()) {
                rows += batch.rowCount();
            }
            return rows;
        }
    }
}

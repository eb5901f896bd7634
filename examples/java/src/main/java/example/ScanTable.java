package example;

import io.crampon.Batch;
import io.crampon.Context;
import io.crampon.IcebergTable;
import io.crampon.Plan;
import io.crampon.Scan;
import io.crampon.SplitDescription;
import io.crampon.SplitReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.hadoop.HadoopTables;

/** Reads a table with Crampon and with Iceberg Java. Both plan, load the deletes and make every value an object. */
final class ScanTable {
    private static final HadoopTables TABLES = new HadoopTables(new Configuration());

    private interface Reader {
        void read(String folder, Consumer<List<Object>> rows) throws IOException;
    }

    private ScanTable() {}

    static void withCrampon(String folder, Consumer<List<Object>> rows) {
        try (Context context = Context.create();
                IcebergTable table = IcebergTable.at(folder).open();
                Plan plan = table.newPlan().build();
                Scan scan = Scan.create(context, plan.scan())) {
            for (SplitDescription split; (split = plan.nextSplit()) != null; ) {
                try (SplitReader reader = scan.open(split)) {
                    for (Batch batch; (batch = reader.next()) != null; ) {
                        consume(batch, rows);
                    }
                }
            }
        }
    }

    /** An engine would use getLong, copyBytes and the like, and make no objects. */
    private static void consume(Batch batch, Consumer<List<Object>> rows) {
        try (batch) {
            for (int row = 0; row < batch.rowCount(); row++) {
                Object[] values = new Object[batch.columns().size()];
                for (int column = 0; column < values.length; column++) {
                    values[column] = batch.column(column).get(row);
                }
                rows.accept(Arrays.asList(values));
            }
        }
    }

    static void withIceberg(String folder, Consumer<List<Object>> rows) throws IOException {
        var table = TABLES.load(folder);
        int width = table.schema().columns().size();
        try (var records = IcebergGenerics.read(table).reuseContainers().build()) {
            for (Record record : records) {
                Object[] values = new Object[width];
                Arrays.setAll(values, record::get);
                rows.accept(Arrays.asList(values));
            }
        }
    }

    static void run(String folder) throws Exception {
        List<String> ours = printed(ScanTable::withCrampon, folder);
        if (!ours.equals(printed(ScanTable::withIceberg, folder))) {
            throw new AssertionError("the rows differ");
        }
        System.out.printf("Scan: all %,d remaining rows equal Iceberg Java's.%n", ours.size());
        ours.clear();
        Race.run(
                () -> checksum(ScanTable::withCrampon, folder),
                "Iceberg Java's generic reader",
                () -> checksum(ScanTable::withIceberg, folder));
    }

    private static List<String> printed(Reader reader, String folder) throws IOException {
        List<String> rows = new ArrayList<>();
        reader.read(folder, row -> rows.add(row.toString()));
        rows.sort(Comparator.naturalOrder());
        return rows;
    }

    private static long checksum(Reader reader, String folder) throws IOException {
        long[] sum = {0};
        reader.read(folder, row -> sum[0] += row.hashCode());
        return sum[0];
    }
}

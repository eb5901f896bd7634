package io.crampon.bench.workers;

import static org.apache.iceberg.types.Types.NestedField.optional;

import io.crampon.workertest.Server;
import io.crampon.workertest.TableWriter;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;

/** Data files in one format, shaped like TPC-H's line items, which Iceberg Java writes once for both engines. */
final class Data {
    static final String SUMS =
            "count(*), max(id), max(part), max(supplier), max(line), sum(quantity), sum(price), max(discount),"
                    + " max(shipped), max(flag), max(mode), max(comment)";

    private static final int FILES = 4;
    private static final int ROWS = 6_000_000;
    private static final List<String> FLAGS = List.of("A", "N", "R");
    private static final List<String> MODES = List.of("AIR", "MAIL", "RAIL", "SHIP", "TRUCK", "REG AIR", "FOB");
    private static final Schema SCHEMA = new Schema(
            optional(1, "id", Types.LongType.get()),
            optional(2, "part", Types.LongType.get()),
            optional(3, "supplier", Types.LongType.get()),
            optional(4, "line", Types.IntegerType.get()),
            optional(5, "quantity", Types.DecimalType.of(8, 2)),
            optional(6, "price", Types.DecimalType.of(8, 2)),
            optional(7, "discount", Types.DoubleType.get()),
            optional(8, "shipped", Types.DateType.get()),
            optional(9, "flag", Types.StringType.get()),
            optional(10, "mode", Types.StringType.get()),
            optional(11, "comment", Types.StringType.get()));

    private final Map<String, String> properties;
    private final List<DataFile> files = new ArrayList<>();

    enum Deletes {
        NONE,
        POSITION,
        EQUALITY
    }

    Data(Path folder, String format) throws IOException {
        properties = Map.of("write.format.default", format);
        TableWriter writer = new TableWriter(folder.resolve(format), SCHEMA, PartitionSpec.unpartitioned(), properties);
        SplittableRandom random = new SplittableRandom(0);
        for (long first = 0; first < ROWS; first += ROWS / FILES) {
            files.add(writer.write(
                    null, LongStream.range(first, first + ROWS / FILES).mapToObj(id -> row(id, random))));
        }
    }

    void createTable(Server server, String name, Deletes deletes) throws IOException {
        TableWriter writer = new TableWriter(server.location(name), SCHEMA, PartitionSpec.unpartitioned(), properties);
        SplittableRandom random = new SplittableRandom(1);
        for (DataFile file : files) {
            writer.table.newAppend().appendFile(file).commit();
            if (deletes == Deletes.POSITION) {
                writer.deletePositions(file, position -> random.nextInt(10) == 0);
            }
        }
        if (deletes == Deletes.EQUALITY) {
            Schema key = SCHEMA.select("id");
            // A multiplier prime to the row count scatters the keys without repeating one.
            writer.deleteEqual(
                    null,
                    key,
                    LongStream.range(0, 1_000_000)
                            .mapToObj(index -> GenericRecord.create(key).copy("id", index * 2_654_435_761L % ROWS)));
        }
        server.register(name, writer.table);
    }

    private static Record row(long id, SplittableRandom random) {
        Object[] values = {
            id,
            random.nextLong(200_000),
            random.nextLong(10_000),
            (int) (id % 7),
            BigDecimal.valueOf(100 * random.nextLong(50), 2),
            BigDecimal.valueOf(random.nextLong(9_000_000), 2),
            random.nextInt(11) / 100.0,
            LocalDate.ofEpochDay(8000 + random.nextInt(2500)),
            FLAGS.get(random.nextInt(FLAGS.size())),
            MODES.get(random.nextInt(MODES.size())),
            "carefully " + Integer.toString(random.nextInt(5000), 36) + " deposits "
                    + Integer.toString(random.nextInt(5000), 36)
        };
        Record row = GenericRecord.create(SCHEMA);
        for (int index = 0; index < values.length; index++) {
            row.set(index, values[index]);
        }
        return row;
    }
}

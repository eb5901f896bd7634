package example;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;

import java.io.IOException;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.types.Types;

/** Has Iceberg Java write a table. The ids that end in 1 are deleted by position, and those that end in 2 by key. */
final class OrdersTable {
    private static final int FILES = 4;
    private static final Schema SCHEMA = new Schema(
            required(1, "id", Types.LongType.get()),
            required(2, "customer", Types.StringType.get()),
            optional(3, "total", Types.DecimalType.of(12, 2)),
            required(4, "day", Types.DateType.get()),
            required(5, "quantities", Types.ListType.ofRequired(6, Types.IntegerType.get())));

    private final Table table;
    private final GenericFileWriterFactory writers;
    private final OutputFileFactory outputs;

    private OrdersTable(String folder) {
        table = new HadoopTables(new Configuration())
                .create(SCHEMA, PartitionSpec.unpartitioned(), Map.of("format-version", "2"), folder);
        writers = new GenericFileWriterFactory.Builder(table)
                .equalityDeleteRowSchema(SCHEMA.select("id"))
                .equalityFieldIds(new int[] {1})
                .build();
        outputs = OutputFileFactory.builderFor(table, 0, 0).build();
    }

    static void write(String folder, int rows) throws IOException {
        OrdersTable orders = new OrdersTable(folder);
        List<DataFile> files = new ArrayList<>();
        for (int file = 0; file < FILES; file++) {
            files.add(orders.append(file, rows));
        }
        orders.table
                .manageSnapshots()
                .createTag("before-deletes", orders.table.currentSnapshot().snapshotId())
                .commit();
        orders.deletePositions(files.subList(0, FILES / 2));
        orders.deleteKeys(rows);
        orders.table.updateProperties().set("format-version", "3").commit();
        orders.deleteByVectors(files.subList(FILES / 2, FILES));
    }

    /** The files take turns at runs of ten ids, so a row's position ends in the same digit as its id. */
    private DataFile append(int file, int rows) throws IOException {
        Random random = new Random(file);
        var writer = writers.newDataWriter(outputs.newOutputFile(), table.spec(), null);
        Record order = GenericRecord.create(SCHEMA);
        try (writer) {
            for (long id = 0; id < rows; id++) {
                if (id / 10 % FILES == file) {
                    order.set(0, id);
                    order.set(1, Names.next(random));
                    order.set(2, random.nextInt(20) == 0 ? null : BigDecimal.valueOf(random.nextInt(1_000_000), 2));
                    order.set(3, LocalDate.of(2020, 1, 1).plusDays(random.nextInt(2000)));
                    order.set(4, random.ints(random.nextInt(4), 1, 50).boxed().toList());
                    writer.write(order);
                }
            }
        }
        table.newAppend().appendFile(writer.toDataFile()).commit();
        return writer.toDataFile();
    }

    private void deletePositions(List<DataFile> files) throws IOException {
        for (DataFile file : files) {
            var writer = writers.newPositionDeleteWriter(outputs.newOutputFile(), table.spec(), null);
            try (writer) {
                for (long position = 1; position < file.recordCount(); position += 10) {
                    writer.write(PositionDelete.<Record>create().set(file.location(), position));
                }
            }
            table.newRowDelta().addDeletes(writer.toDeleteFile()).commit();
        }
    }

    private void deleteKeys(int rows) throws IOException {
        var writer = writers.newEqualityDeleteWriter(outputs.newOutputFile(), table.spec(), null);
        Record key = GenericRecord.create(SCHEMA.select("id"));
        try (writer) {
            for (long id = 2; id < rows; id += 10) {
                writer.write(key.copy("id", id));
            }
        }
        table.newRowDelta().addDeletes(writer.toDeleteFile()).commit();
    }

    private void deleteByVectors(List<DataFile> files) throws IOException {
        var writer = new BaseDVFileWriter(outputs, path -> null);
        try (writer) {
            for (DataFile file : files) {
                for (long position = 1; position < file.recordCount(); position += 10) {
                    writer.delete(file.location(), position, table.spec(), null);
                }
            }
        }
        RowDelta delta =
                table.newRowDelta().validateFromSnapshot(table.currentSnapshot().snapshotId());
        writer.result().deleteFiles().forEach(delta::addDeletes);
        delta.commit();
    }
}

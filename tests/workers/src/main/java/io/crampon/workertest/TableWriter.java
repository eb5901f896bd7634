package io.crampon.workertest;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.types.Types;

/** Has Iceberg Java write a table, with the deletes that the engines cannot write. */
public final class TableWriter {
    public final Table table;
    private final OutputFileFactory outputs;

    public TableWriter(Path location, Schema schema, PartitionSpec spec, Map<String, String> properties) {
        Configuration hadoop = new Configuration();
        // Checksum files would slow Presto's reads, and hide the damage that tests do.
        hadoop.set("fs.file.impl", "org.apache.hadoop.fs.RawLocalFileSystem");
        table = new HadoopTables(hadoop).create(schema, spec, properties, "file://" + location);
        outputs = OutputFileFactory.builderFor(table, 0, 0).build();
    }

    /** Writes a file, and leaves it to the caller to commit. */
    public DataFile write(StructLike partition, Stream<Record> rows) throws IOException {
        var writer = new GenericFileWriterFactory.Builder(table)
                .build()
                .newDataWriter(outputs.newOutputFile(), table.spec(), partition);
        try (writer) {
            rows.forEach(writer::write);
        }
        return writer.toDataFile();
    }

    public DataFile append(StructLike partition, Stream<Record> rows) throws IOException {
        DataFile file = write(partition, rows);
        table.newAppend().appendFile(file).commit();
        return file;
    }

    public void deletePositions(DataFile file, LongPredicate isDeleted) throws IOException {
        var writer = new GenericFileWriterFactory.Builder(table)
                .build()
                .newPositionDeleteWriter(outputs.newOutputFile(), table.spec(), file.partition());
        try (writer) {
            LongStream.range(0, file.recordCount())
                    .filter(isDeleted)
                    .forEach(position ->
                            writer.write(PositionDelete.<Record>create().set(file.location(), position)));
        }
        table.newRowDelta().addDeletes(writer.toDeleteFile()).commit();
    }

    public void deleteEqual(StructLike partition, Schema key, Stream<Record> keys) throws IOException {
        var writer = new GenericFileWriterFactory.Builder(table)
                .equalityDeleteRowSchema(key)
                .equalityFieldIds(key.columns().stream()
                        .mapToInt(Types.NestedField::fieldId)
                        .toArray())
                .build()
                .newEqualityDeleteWriter(outputs.newOutputFile(), table.spec(), partition);
        try (writer) {
            keys.forEach(writer::write);
        }
        table.newRowDelta().addDeletes(writer.toDeleteFile()).commit();
    }
}

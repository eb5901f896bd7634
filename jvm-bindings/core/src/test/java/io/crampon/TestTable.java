package io.crampon;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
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
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** A table of random rows, partitioned by region, that Iceberg Java writes and reads. */
final class TestTable {
    final Table iceberg;

    private final Random random;
    private final RandomRows rows;
    private final OutputFileFactory outputs;
    private long nextId;

    TestTable(Path folder, long seed) {
        Configuration hadoop = new Configuration();
        // No checksum files, so that tests can damage the table's own.
        hadoop.set("fs.file.impl", "org.apache.hadoop.fs.RawLocalFileSystem");
        Map<String, String> properties = Map.of(
                "format-version", "2",
                "write.parquet.compression-codec", seed % 2 == 0 ? "zstd" : "gzip",
                "write.parquet.row-group-size-bytes", "16000",
                "write.parquet.page-row-limit", "40");
        Schema schema = RandomRows.EVERY_TYPE;
        PartitionSpec spec = PartitionSpec.builderFor(schema).identity("region").build();
        iceberg = new HadoopTables(hadoop).create(schema, spec, properties, folder.toString());
        random = new Random(seed);
        rows = new RandomRows(random);
        outputs = OutputFileFactory.builderFor(iceberg, 0, 0).build();
    }

    String location() {
        return iceberg.location();
    }

    DataFile append(String region, int count) throws IOException {
        Record partition = GenericRecord.create(iceberg.spec().partitionType()).copy("region", region);
        var writer = new GenericFileWriterFactory.Builder(iceberg)
                .build()
                .newDataWriter(outputs.newOutputFile(), iceberg.spec(), partition);
        try (writer) {
            for (int row = 0; row < count; row++) {
                writer.write(rows.struct(iceberg.schema().asStruct()).copy("id", nextId++, "region", region));
            }
        }
        iceberg.newAppend().appendFile(writer.toDataFile()).commit();
        return writer.toDataFile();
    }

    void deletePositions(DataFile file, double share) throws IOException {
        var writer = new GenericFileWriterFactory.Builder(iceberg)
                .build()
                .newPositionDeleteWriter(outputs.newOutputFile(), iceberg.spec(), file.partition());
        try (writer) {
            for (long position : positions(file, share)) {
                writer.write(PositionDelete.<Record>create().set(file.location(), position));
            }
        }
        iceberg.newRowDelta().addDeletes(writer.toDeleteFile()).commit();
    }

    /** Deletes by random keys in the partition of {@code file}. */
    void deleteEqual(DataFile file, int keyCount, String... columns) throws IOException {
        Schema key = iceberg.schema().select(columns);
        var writer = new GenericFileWriterFactory.Builder(iceberg)
                .equalityDeleteRowSchema(key)
                .equalityFieldIds(Arrays.stream(columns)
                        .mapToInt(name -> key.findField(name).fieldId())
                        .toArray())
                .build()
                .newEqualityDeleteWriter(outputs.newOutputFile(), iceberg.spec(), file.partition());
        try (writer) {
            for (int index = 0; index < keyCount; index++) {
                Record row = rows.struct(key.asStruct());
                writer.write(key.findField("id") == null ? row : row.copy("id", random.nextLong(nextId)));
            }
        }
        iceberg.newRowDelta().addDeletes(writer.toDeleteFile()).commit();
    }

    /** Upgrades to version 3, and puts a vector for each of {@code files} into one Puffin file. */
    void deleteByVectors(double share, DataFile... files) throws IOException {
        iceberg.updateProperties().set("format-version", "3").commit();
        var writer = new BaseDVFileWriter(outputs, path -> null);
        try (writer) {
            for (DataFile file : files) {
                positions(file, share)
                        .forEach(row -> writer.delete(file.location(), row, iceberg.spec(), file.partition()));
            }
        }
        RowDelta delta = iceberg.newRowDelta()
                .validateFromSnapshot(iceberg.currentSnapshot().snapshotId());
        writer.result().deleteFiles().forEach(delta::addDeletes);
        delta.commit();
    }

    /** What Iceberg Java reads, in the form that {@link Column#get} gives. */
    static List<List<Object>> expected(IcebergGenerics.ScanBuilder scan, Schema schema) throws IOException {
        List<List<Object>> result = new ArrayList<>();
        try (var records = scan.build()) {
            records.forEach(record -> result.add(struct(schema.asStruct(), record)));
        }
        return Rows.sorted(result);
    }

    List<List<Object>> expected() throws IOException {
        return expected(IcebergGenerics.read(iceberg), iceberg.schema());
    }

    private List<Long> positions(DataFile file, double share) {
        List<Long> positions = new ArrayList<>();
        for (long position = 0; position < file.recordCount(); position++) {
            if (random.nextDouble() < share) {
                positions.add(position);
            }
        }
        return positions;
    }

    private static List<Object> struct(Types.StructType type, Record record) {
        return type.fields().stream()
                .map(field -> plain(field.type(), record.getField(field.name())))
                .toList();
    }

    private static Object plain(Type type, Object value) {
        if (value instanceof Record record) {
            return struct(type.asStructType(), record);
        } else if (value instanceof List<?> list) {
            return list.stream()
                    .map(element -> plain(type.asListType().elementType(), element))
                    .toList();
        } else if (value instanceof Map<?, ?> map) {
            Map<Object, Object> entries = new HashMap<>();
            map.forEach((key, entry) -> entries.put(key, plain(type.asMapType().valueType(), entry)));
            return entries;
        }
        return value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : value;
    }
}

package io.crampon.bench.planning;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** Has Iceberg write the metadata of a large table. The data and delete files that it names do not exist. */
final class Orders {
    static final int FILES_PER_COMMIT = 1000;
    static final long KEYS_PER_FILE = 1_000_000;

    private static final int FILES_PER_DAY = 100;
    private static final int FIRST_DAY = 19_000;
    private static final int KEY = 1;
    private static final int DAY = 2;
    private static final Schema SCHEMA = schema();
    private static final PartitionSpec SPEC =
            PartitionSpec.builderFor(SCHEMA).day("day").build();

    private final Random random = new Random(1);
    private final int formatVersion;
    private final LocalOperations operations;
    private final Table table;
    private int files;

    Orders(Path folder, int formatVersion) {
        this.formatVersion = formatVersion;
        // Unmerged, every manifest has the same size, whatever the size of the table.
        var properties = Map.of("format-version", "" + formatVersion, "commit.manifest-merge.enabled", "false");
        operations = new LocalOperations(TableMetadata.newTableMetadata(SCHEMA, SPEC, folder.toString(), properties));
        table = new BaseTable(operations, "orders");
    }

    private static Schema schema() {
        List<Types.NestedField> columns = new ArrayList<>();
        columns.add(Types.NestedField.required(KEY, "id", Types.LongType.get()));
        columns.add(Types.NestedField.optional(DAY, "day", Types.DateType.get()));
        List<Type> others = List.of(Types.LongType.get(), Types.DoubleType.get(), Types.StringType.get());
        for (int id = DAY + 1; id <= 16; id++) {
            columns.add(Types.NestedField.optional(id, "column" + id, others.get(id % others.size())));
        }
        return new Schema(columns);
    }

    /** Commits until there are {@code total} data files and as many delete files, and returns the metadata file. */
    String growTo(int total) {
        while (files < total) {
            AppendFiles append = table.newFastAppend();
            List<DeleteFile> deletes = new ArrayList<>();
            for (int end = files + FILES_PER_COMMIT; files < end; files++) {
                DataFile data = dataFile();
                append.appendFile(data);
                deletes.add(files % 10 == 0 ? equalityDeletes(data) : positionDeletes(data));
            }
            append.commit();
            RowDelta delta = table.newRowDelta()
                    .validateFromSnapshot(table.currentSnapshot().snapshotId());
            deletes.forEach(delta::addDeletes);
            delta.commit();
        }
        String file = operations.metadataFileLocation(total + ".metadata.json");
        TableMetadataParser.overwrite(operations.current(), LocalOperations.IO.newOutputFile(file));
        return file;
    }

    private int day() {
        return FIRST_DAY + files / FILES_PER_DAY;
    }

    private String path(String ending) {
        var name = new UUID(random.nextLong(), random.nextLong());
        return "s3://warehouse/sales/orders/data/day=" + day() + "/00000-" + files + "-" + name + ending;
    }

    private DataFile dataFile() {
        var statistics = new Statistics(500_000 + random.nextInt(500_000));
        statistics.add(SCHEMA.findField(KEY), files * KEYS_PER_FILE, (files + 1) * KEYS_PER_FILE - 1);
        statistics.add(SCHEMA.findField(DAY), day(), day());
        for (Types.NestedField column : SCHEMA.columns().subList(DAY, 16)) {
            switch (column.type().typeId()) {
                case LONG -> statistics.add(column, random.nextLong(1000), 1000 + random.nextLong(1L << 32));
                case DOUBLE -> statistics.add(column, random.nextInt(1000) / 100.0, random.nextInt(1000, 99_999) / 1e2);
                default -> statistics.add(column, word('a'), word('y'));
            }
        }
        var partition = new PartitionData(SPEC.partitionType());
        partition.set(0, day());
        long size = (200 << 20) + random.nextInt(50 << 20);
        return DataFiles.builder(SPEC)
                .withPath(path(".parquet"))
                .withPartition(partition)
                .withFileSizeInBytes(size)
                .withSplitOffsets(List.of(4L, size / 2))
                .withMetrics(statistics.metrics())
                .build();
    }

    private String word(char first) {
        var word = new StringBuilder().append(first);
        random.ints(random.nextInt(4, 16), 'a', 'z').forEach(word::appendCodePoint);
        return word.toString();
    }

    /** Its keys reach over ten data files. */
    private DeleteFile equalityDeletes(DataFile data) {
        var statistics = new Statistics(1 + random.nextInt(5000));
        statistics.add(SCHEMA.findField(KEY), files * KEYS_PER_FILE, (files + 10) * KEYS_PER_FILE - 1);
        return deletesIn(data, "-keys.parquet", statistics)
                .ofEqualityDeletes(KEY)
                .build();
    }

    private DeleteFile positionDeletes(DataFile data) {
        var statistics = new Statistics(1 + random.nextInt(5000));
        if (formatVersion >= 3) {
            return deletesIn(data, "-deletes.puffin", statistics)
                    .ofPositionDeletes()
                    .withFormat(FileFormat.PUFFIN)
                    .withReferencedDataFile(data.location())
                    .withContentOffset(4)
                    .withContentSizeInBytes(40 + random.nextInt(900))
                    .build();
        }
        statistics.add(MetadataColumns.DELETE_FILE_PATH, data.location(), data.location());
        statistics.add(MetadataColumns.DELETE_FILE_POS, random.nextLong(1000), random.nextLong(1000, 500_000));
        return deletesIn(data, "-deletes.parquet", statistics)
                .ofPositionDeletes()
                .build();
    }

    private FileMetadata.Builder deletesIn(DataFile data, String ending, Statistics statistics) {
        return FileMetadata.deleteFileBuilder(SPEC)
                .withPath(path(ending))
                .withPartition(data.partition())
                .withFileSizeInBytes(2000 + random.nextInt(20_000))
                .withMetrics(statistics.metrics());
    }

    /** What a Parquet writer reports for each column. */
    private final class Statistics {
        private final long rows;
        private final Map<Integer, Long> sizes = new HashMap<>();
        private final Map<Integer, Long> values = new HashMap<>();
        private final Map<Integer, Long> nulls = new HashMap<>();
        private final Map<Integer, Long> nans = new HashMap<>();
        private final Map<Integer, ByteBuffer> lower = new HashMap<>();
        private final Map<Integer, ByteBuffer> upper = new HashMap<>();

        Statistics(long rows) {
            this.rows = rows;
        }

        void add(Types.NestedField column, Object least, Object greatest) {
            int id = column.fieldId();
            sizes.put(id, 1 + random.nextLong(8 * rows));
            values.put(id, rows);
            nulls.put(id, column.isOptional() && id != DAY ? random.nextLong(100) : 0);
            if (least instanceof Double) {
                nans.put(id, 0L);
            }
            lower.put(id, Conversions.toByteBuffer(column.type(), least));
            upper.put(id, Conversions.toByteBuffer(column.type(), greatest));
        }

        Metrics metrics() {
            return new Metrics(rows, sizes, values, nulls, nans, lower, upper);
        }
    }
}

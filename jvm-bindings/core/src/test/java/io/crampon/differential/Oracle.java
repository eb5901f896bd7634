package io.crampon.differential;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Partitioning;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.DeleteFilter;
import org.apache.iceberg.data.GenericDataUtil;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.relocated.com.google.common.util.concurrent.MoreExecutors;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.PartitionUtil;

/**
 * A snapshot's rows by Iceberg Java's planner, file readers and delete filter, with deleted rows flagged.
 *
 * <p>It reads every field that the table has ever had, because Iceberg Java loses an equality key that is nested and
 * not projected, or that has been dropped.
 */
final class Oracle {
    static final ExecutorService SAME_THREAD = MoreExecutors.newDirectExecutorService();

    private static final List<NestedField> FLAT_METADATA_COLUMNS = List.of(
            MetadataColumns.FILE_PATH,
            MetadataColumns.ROW_POSITION,
            MetadataColumns.SPEC_ID,
            MetadataColumns.IS_DELETED,
            MetadataColumns.ROW_ID,
            MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER);

    private final Table table;
    private final Types.StructType partitionType;
    private final Schema everything;
    private final Map<Long, List<FileScanTask>> tasksBySnapshot = new HashMap<>();
    private final Map<Long, List<Record>> rowsBySnapshot = new HashMap<>();

    Oracle(Table table) {
        this.table = table;
        partitionType = Partitioning.partitionType(table);
        Type union = table.schema().asStruct();
        for (int id = table.schemas().size() - 1; id >= 0; id--) {
            union = union(union, table.schemas().get(id).asStruct());
        }
        List<NestedField> columns = new ArrayList<>(union.asStructType().fields());
        columns.addAll(metadataColumns(table.schema()));
        everything = new Schema(columns);
    }

    /** Iceberg Java defines the type of {@code _partition} only for the current schema. */
    List<NestedField> metadataColumns(Schema schema) {
        List<NestedField> columns = new ArrayList<>(FLAT_METADATA_COLUMNS);
        if (schema.schemaId() == table.schema().schemaId()) {
            columns.add(MetadataColumns.metadataColumn(table, MetadataColumns.PARTITION_COLUMN_NAME));
        }
        return columns;
    }

    static List<FileScanTask> plan(Table table, Snapshot snapshot) {
        List<FileScanTask> tasks = new ArrayList<>();
        try (var planned = table.newScan()
                .useSnapshot(snapshot.snapshotId())
                .planWith(SAME_THREAD)
                .planFiles()) {
            planned.forEach(tasks::add);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        tasks.sort(Comparator.comparing(task -> task.file().location()));
        return tasks;
    }

    List<FileScanTask> tasks(Snapshot snapshot) {
        return tasksBySnapshot.computeIfAbsent(snapshot.snapshotId(), id -> plan(table, snapshot));
    }

    List<Record> rows(Snapshot snapshot) throws IOException {
        if (!rowsBySnapshot.containsKey(snapshot.snapshotId())) {
            List<Record> rows = new ArrayList<>();
            for (FileScanTask task : tasks(snapshot)) {
                read(task, rows);
            }
            rowsBySnapshot.put(snapshot.snapshotId(), rows);
        }
        return rowsBySnapshot.get(snapshot.snapshotId());
    }

    static boolean isDeleted(Record row) {
        return (Boolean) row.getField(MetadataColumns.IS_DELETED.name());
    }

    private void read(FileScanTask task, List<Record> rows) throws IOException {
        Map<Boolean, List<DeleteFile>> byNeed =
                task.deletes().stream().collect(Collectors.partitioningBy(this::needsOurMatching));
        var deletes = new DeleteFilter<Record>(task.file().location(), byNeed.get(false), everything, everything) {
            private final InternalRecordWrapper wrapper = new InternalRecordWrapper(everything.asStruct());

            @Override
            protected StructLike asStructLike(Record row) {
                return wrapper.wrap(row);
            }

            @Override
            protected InputFile getInputFile(String location) {
                return table.io().newInputFile(location);
            }

            @Override
            protected void markRowDeleted(Record row) {
                row.setField(MetadataColumns.IS_DELETED.name(), true);
            }
        };
        Map<Integer, Object> constants =
                new HashMap<>(PartitionUtil.constantsMap(task, partitionType, (type, value) -> value));
        // With a nested constant, Iceberg Java can turn a null struct into one with a null member. The files have them.
        constants.keySet().removeIf(id -> !isColumn(id));
        constants.replaceAll((id, value) -> generic(everything.findType(id), value));
        if (task.file().firstRowId() == null) {
            // As the specification and Iceberg's Parquet reader have it. Its Avro reader gives the number.
            constants.remove(MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER.fieldId());
        }
        List<Record> stored = read(task.file(), everything, constants);
        deletes.filter(CloseableIterable.withNoopClose(stored)).forEach(rows::add);
        for (DeleteFile delete : byNeed.get(true)) {
            Set<Integer> ids = Set.copyOf(delete.equalityFieldIds());
            Schema schema = TypeUtil.select(everything, ids);
            List<Place> places = Place.scalars(schema);
            Function<Record, List<Object>> key = row -> places.stream()
                    .map(place -> Plain.of(place.type(), place.valueIn(row)))
                    .toList();
            Set<List<Object>> keys =
                    read(delete, schema, Map.of()).stream().map(key).collect(Collectors.toSet());
            stored.stream().filter(row -> keys.contains(key.apply(row))).forEach(deletes::markRowDeleted);
        }
    }

    /** Iceberg Java's delete filter mixes up nested and fixed keys, since its copies share a wrapper or an array. */
    private boolean needsOurMatching(DeleteFile delete) {
        return delete.content() == FileContent.EQUALITY_DELETES
                && delete.equalityFieldIds().stream()
                        .anyMatch(id -> !isColumn(id) || everything.findType(id) instanceof Types.FixedType);
    }

    private boolean isColumn(int id) {
        return everything.asStruct().field(id) != null;
    }

    private List<Record> read(ContentFile<?> file, Schema schema, Map<Integer, ?> constants) throws IOException {
        if (file.format() != FileFormat.ORC) {
            return readAs(file, schema, constants);
        }
        List<Record> rows = readAs(file, OrcLimits.readable(schema), constants);
        Set<Integer> known = new HashSet<>(OrcLimits.storedIds(file.location()));
        known.addAll(constants.keySet());
        rows.forEach(row -> OrcLimits.fillDefaults(schema.asStruct(), row, known));
        return rows;
    }

    private List<Record> readAs(ContentFile<?> file, Schema schema, Map<Integer, ?> constants) throws IOException {
        List<Record> rows = new ArrayList<>();
        try (var stored = FormatModelRegistry.<Record, Object>readBuilder(
                        file.format(), Record.class, table.io().newInputFile(file.location()))
                .project(schema)
                .idToConstant(constants)
                .build()) {
            stored.forEach(rows::add);
        }
        return rows;
    }

    private static Object generic(Type type, Object value) {
        if (value instanceof StructLike struct) {
            Record record = GenericRecord.create(type.asStructType());
            for (int index = 0; index < record.size(); index++) {
                record.set(index, generic(record.struct().fields().get(index).type(), struct.get(index, Object.class)));
            }
            return record;
        } else if (value instanceof Integer number && type.typeId() == Type.TypeID.LONG) {
            return number.longValue();
        } else if (value instanceof Float number && type.typeId() == Type.TypeID.DOUBLE) {
            return number.doubleValue();
        }
        return GenericDataUtil.internalToGeneric(type, value);
    }

    /** The fields of both, optional and named by id. Where they differ, {@code newer} wins. */
    private static Type union(Type newer, Type older) {
        if (newer.isListType()) {
            Types.ListType list = newer.asListType();
            return Types.ListType.ofOptional(
                    list.elementId(),
                    union(list.elementType(), older.asListType().elementType()));
        } else if (newer.isMapType()) {
            Types.MapType map = newer.asMapType();
            return Types.MapType.ofOptional(
                    map.keyId(),
                    map.valueId(),
                    map.keyType(),
                    union(map.valueType(), older.asMapType().valueType()));
        } else if (!newer.isStructType()) {
            return newer;
        }
        Map<Integer, NestedField> fields = new LinkedHashMap<>();
        newer.asStructType().fields().forEach(field -> fields.put(field.fieldId(), field));
        older.asStructType().fields().forEach(field -> fields.putIfAbsent(field.fieldId(), field));
        fields.replaceAll((id, field) -> {
            NestedField other = older.asStructType().field(id);
            return NestedField.from(field)
                    .withName("field" + id)
                    .asOptional()
                    .ofType(union(field.type(), (other == null ? field : other).type()))
                    .build();
        });
        return Types.StructType.of(new ArrayList<>(fields.values()));
    }
}

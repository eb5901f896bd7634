package io.crampon.writes;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.data.BaseDeleteLoader;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.FanoutDataWriter;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;

/** Changes that Iceberg Java makes to the table, and their effect on the model. */
record IcebergSteps(Model model, Table table) {
    private OutputFileFactory outputs(FileFormat format) {
        return OutputFileFactory.builderFor(table, 0, 0).format(format).build();
    }

    void append() throws IOException {
        var writer = new FanoutDataWriter<>(
                new GenericFileWriterFactory.Builder(table).build(),
                outputs(FileFormat.PARQUET),
                table.io(),
                Long.MAX_VALUE);
        try (writer) {
            for (Map<String, Object> row : model.insert(30)) {
                Record record = record(table.schema().asStruct(), "", row);
                PartitionKey partition = new PartitionKey(table.spec(), table.schema());
                partition.partition(record);
                writer.write(record, table.spec(), partition);
            }
        }
        var append = table.newAppend();
        writer.result().dataFiles().forEach(append::appendFile);
        append.commit();
    }

    private static Record record(Types.StructType type, String prefix, Map<String, Object> row) {
        Record record = GenericRecord.create(type);
        for (Types.NestedField field : type.fields()) {
            Object value = row.get(prefix + field.name());
            if (field.type().isStructType()) {
                value = record(field.type().asStructType(), field.name() + ".", row);
            } else if (value instanceof Long number && field.type() instanceof Types.IntegerType) {
                value = number.intValue();
            }
            record.setField(field.name(), value);
        }
        return record;
    }

    /** Deletes some rows of one file. */
    void delete() throws IOException {
        List<FileScanTask> tasks = new ArrayList<>();
        try (var planned = table.newScan().planFiles()) {
            planned.forEach(tasks::add);
        }
        Schema located = TypeUtil.join(
                table.schema().select("id"), new Schema(MetadataColumns.FILE_PATH, MetadataColumns.ROW_POSITION));
        List<Record> rows = new ArrayList<>();
        try (var records = IcebergGenerics.read(table).project(located).build()) {
            records.forEach(rows::add);
        }
        if (rows.isEmpty()) {
            return;
        }
        long chosen = model.pick(List.copyOf(model.rows.keySet()));
        Object path = rows.stream()
                .filter(row -> row.get(0).equals(chosen))
                .findAny()
                .orElseThrow()
                .get(1);
        rows.removeIf(row -> !row.get(1).equals(path) || (Long) row.get(0) % 3 != chosen % 3);
        rows.forEach(row -> model.rows.remove((Long) row.get(0)));
        FileScanTask task = tasks.stream()
                .filter(each -> each.file().location().equals(path))
                .findAny()
                .orElseThrow();
        RowDelta delta =
                table.newRowDelta().validateFromSnapshot(table.currentSnapshot().snapshotId());
        if (model.random.nextBoolean()) {
            deleteEqual(delta, task, rows);
        } else if (TableUtil.formatVersion(table) == 2) {
            deletePositions(delta, task, rows);
        } else {
            deleteByVector(delta, task, rows);
        }
        delta.commit();
    }

    private void deleteEqual(RowDelta delta, FileScanTask task, List<Record> rows) throws IOException {
        Schema key = table.schema().select("id");
        var writer = new GenericFileWriterFactory.Builder(table)
                .equalityDeleteRowSchema(key)
                .equalityFieldIds(new int[] {key.findField("id").fieldId()})
                .build()
                .newEqualityDeleteWriter(outputs(FileFormat.PARQUET).newOutputFile(), task.spec(), task.partition());
        try (writer) {
            rows.forEach(row -> writer.write(GenericRecord.create(key).copy("id", row.get(0))));
        }
        delta.addDeletes(writer.toDeleteFile());
    }

    private void deletePositions(RowDelta delta, FileScanTask task, List<Record> rows) throws IOException {
        var writer = new GenericFileWriterFactory.Builder(table)
                .build()
                .newPositionDeleteWriter(outputs(FileFormat.PARQUET).newOutputFile(), task.spec(), task.partition());
        try (writer) {
            rows.forEach(row ->
                    writer.write(PositionDelete.<Record>create().set(task.file().location(), (Long) row.get(2))));
        }
        delta.addDeletes(writer.toDeleteFile());
    }

    private void deleteByVector(RowDelta delta, FileScanTask task, List<Record> rows) throws IOException {
        DataFile file = task.file();
        var earlier = task.deletes().stream()
                .filter(delete -> delete.equalityFieldIds() == null)
                .toList();
        var loader = new BaseDeleteLoader(delete -> table.io().newInputFile(delete.location()));
        var writer = new BaseDVFileWriter(
                outputs(FileFormat.PUFFIN),
                path -> earlier.isEmpty() ? null : loader.loadPositionDeletes(earlier, path));
        try (writer) {
            rows.forEach(row -> writer.delete(file.location(), (Long) row.get(2), task.spec(), file.partition()));
        }
        writer.result().deleteFiles().forEach(delta::addDeletes);
        writer.result().rewrittenDeleteFiles().forEach(delta::removeDeletes);
    }

    void evolve() {
        switch (model.random.nextInt(4)) {
            case 0 -> table.updateProperties().set("format-version", "3").commit();
            case 1 ->
                table.updateSpec()
                        .addField(Expressions.bucket("id", 4 + table.specs().size()))
                        .commit();
            case 2 ->
                table.spec().fields().stream()
                        .limit(1)
                        .forEach(field ->
                                table.updateSpec().removeField(field.name()).commit());
            default -> {
                String name = model.freeName(true);
                table.updateSchema()
                        .addColumn("info", name.replace("info.", ""), Types.IntegerType.get())
                        .commit();
                model.add(name);
            }
        }
    }

    void maintain() {
        if (model.random.nextBoolean()) {
            table.rewriteManifests().clusterBy(file -> 0).commit();
        } else {
            table.expireSnapshots()
                    .expireOlderThan(Long.MAX_VALUE)
                    .retainLast(2)
                    .commit();
        }
    }
}

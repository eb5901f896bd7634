package io.crampon.differential;

import io.crampon.FileFormat;
import io.crampon.ScanDescription;
import io.crampon.SplitDescription;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.SingleValueParser;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;

/** Descriptions as an engine builds them from Iceberg Java's plan. */
public final class EnginePlan {
    private static final int SORT_KEY_ID = 1_000_000;

    private EnginePlan() {}

    static ScanDescription scan(Table table, Query query) {
        ScanDescription.Builder scan = ScanDescription.builder(SchemaParser.toJson(query.schema))
                .projection(SchemaParser.toJson(new Schema(query.projection)))
                .batchSize(query.batchSize);
        table.schemas().values().forEach(schema -> scan.addOtherSchema(SchemaParser.toJson(schema)));
        table.specs().values().forEach(spec -> scan.addPartitionSpec(PartitionSpecParser.toJson(spec)));
        query.filters.forEach(condition -> scan.filter(condition.filter()));
        query.dictionaries.forEach(place -> scan.addDictionaryColumn(place.id()));
        query.sortKeys.forEach(
                place -> scan.addSortKey(place.id(), RandomConditions.COLLATION, SORT_KEY_ID, Query.SORT_KEY));
        return scan.build();
    }

    /** Ranges of one size, with no regard for where row groups or blocks begin. */
    public static List<SplitDescription> splits(FileScanTask task, long size) {
        List<SplitDescription> splits = new ArrayList<>();
        SplitDescription.Builder split = describe(task);
        for (long start = 0; start < task.length(); start += size) {
            splits.add(split.range(start, size).build());
        }
        return splits;
    }

    private static SplitDescription.Builder describe(FileScanTask task) {
        DataFile file = task.file();
        SplitDescription.Builder split = SplitDescription.builder(file.location(), format(file), file.fileSizeInBytes())
                .specId(file.specId())
                .dataSequenceNumber(file.dataSequenceNumber());
        if (file.firstRowId() != null) {
            split.firstRowId(file.firstRowId());
        }
        List<NestedField> partition = task.spec().partitionType().fields();
        for (int index = 0; index < partition.size(); index++) {
            NestedField field = partition.get(index);
            if (field.type().typeId() != Type.TypeID.UNKNOWN) {
                Object value = file.partition().get(index, Object.class);
                split.partitionValue(field.fieldId(), SingleValueParser.toJson(field.type(), value));
            }
        }
        for (DeleteFile delete : task.deletes()) {
            long size = delete.fileSizeInBytes();
            if (delete.contentOffset() != null) {
                split.addDeletionVector(delete.location(), size, delete.contentOffset(), delete.contentSizeInBytes());
            } else if (delete.content() == FileContent.POSITION_DELETES) {
                split.addPositionDeletes(delete.location(), format(delete), size);
            } else {
                int[] ids =
                        delete.equalityFieldIds().stream().mapToInt(id -> id).toArray();
                split.addEqualityDeletes(delete.location(), format(delete), size, ids);
            }
        }
        return split;
    }

    private static FileFormat format(ContentFile<?> file) {
        return FileFormat.valueOf(file.format().name());
    }
}

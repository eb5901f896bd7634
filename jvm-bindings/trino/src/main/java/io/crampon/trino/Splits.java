package io.crampon.trino;

import io.crampon.SplitDescription.RowGroupAnchor;
import io.crampon.workers.Selection;
import io.crampon.workers.Source;
import io.trino.plugin.iceberg.IcebergColumnHandle;
import io.trino.plugin.iceberg.IcebergSplit;
import io.trino.plugin.iceberg.IcebergTypes;
import io.trino.plugin.iceberg.TypeConverter;
import io.trino.plugin.iceberg.delete.DeleteFile;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeManager;
import io.trino.spi.type.TypeUtils;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;

/** Describes Trino's splits and columns, or throws {@link UnsupportedOperationException} with the reason. */
record Splits(Schema schema, TypeManager types) {
    Selection select(List<IcebergColumnHandle> columns) {
        return new Selection(schema, columns.stream().map(this::path).toList());
    }

    private List<Integer> path(IcebergColumnHandle column) {
        Types.NestedField field = schema.findField(column.getId());
        if (field == null) {
            throw new UnsupportedOperationException(
                    "the query reads " + column.getBaseColumn().getName());
        }
        if (TypeUtil.find(field.type(), type -> type.typeId() == TypeID.GEOMETRY || type.typeId() == TypeID.GEOGRAPHY)
                != null) {
            throw new UnsupportedOperationException("the query reads a geometry or geography");
        }
        if (!TypeConverter.toTrinoType(field.type(), types).equals(column.getType())) {
            throw new UnsupportedOperationException("a column's type differs from the table's schema");
        }
        List<Integer> path =
                new ArrayList<>(List.of(column.getBaseColumnIdentity().getId()));
        path.addAll(column.getPath());
        return path;
    }

    Source source(IcebergSplit split, PartitionSpec spec, boolean trustsFileSize) {
        if (split.parquetFileDecryptionData().isPresent()
                || split.deletes().stream()
                        .anyMatch(file -> file.parquetFileDecryptionData().isPresent())) {
            throw new UnsupportedOperationException("the table is encrypted");
        }
        long size = trustsFileSize ? split.fileSize() : -1;
        Source source = new Source(
                split.path(), split.fileFormat(), size, split.start(), split.length(), RowGroupAnchor.FIRST_PAGE);
        for (int index = 0; index < spec.fields().size(); index++) {
            PartitionField partition = spec.fields().get(index);
            Types.NestedField field = schema.findField(partition.sourceId());
            if (partition.transform().isIdentity() && field != null) {
                Type type = TypeConverter.toTrinoType(field.type(), types);
                Object value =
                        TypeUtils.readNativeValue(type, split.partitionValues().get(index), 0);
                source.addIdentity(field, value == null ? null : IcebergTypes.convertTrinoValueToIceberg(type, value));
            }
        }
        for (DeleteFile file : split.deletes()) {
            if (file.isDeletionVector()) {
                source.addDeletionVector(
                        file.path(),
                        file.fileSizeInBytes(),
                        file.contentOffset().orElseThrow(),
                        file.contentSizeInBytes().orElseThrow());
            } else if (file.content() == FileContent.POSITION_DELETES) {
                source.addPositionDeletes(file.path(), file.format(), file.fileSizeInBytes());
            } else {
                source.addEqualityDeletes(file.path(), file.format(), file.fileSizeInBytes(), file.equalityFieldIds());
            }
        }
        return source;
    }
}

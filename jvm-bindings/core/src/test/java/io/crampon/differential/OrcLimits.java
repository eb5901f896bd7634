package io.crampon.differential;

import java.io.IOException;
import java.net.URI;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericDataUtil;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.orc.ORCSchemaUtil;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.orc.OrcFile;

/** Ways around what Iceberg Java cannot do with ORC: geometries, variants, defaults, and one second of 1969. */
final class OrcLimits {
    private static final Configuration CONFIGURATION = new Configuration(false);

    private OrcLimits() {}

    static boolean canStore(Schema schema) {
        return TypeUtil.find(schema, OrcLimits::isLacking) == null;
    }

    /** A time in the last second before 1970 comes back a second later, and so contradicts its own partition. */
    static boolean keeps(Object value) {
        Object time = value instanceof LocalDateTime local ? local.atOffset(ZoneOffset.UTC) : value;
        return !(time instanceof OffsetDateTime zoned && zoned.toEpochSecond() == -1);
    }

    /** Without defaults, and with binaries for the types that an ORC file lacks anyway. */
    static Schema readable(Schema schema) {
        return new Schema(readable(schema.asStruct()).asStructType().fields());
    }

    private static Type readable(Type type) {
        if (!type.isNestedType()) {
            return isLacking(type) ? Types.BinaryType.get() : type;
        }
        List<NestedField> fields = type.asNestedType().fields().stream()
                .map(field -> MetadataColumns.metadataFieldIds().contains(field.fieldId())
                        ? field
                        : NestedField.optional(field.fieldId(), field.name(), readable(field.type())))
                .toList();
        NestedField first = fields.isEmpty() ? null : fields.get(0);
        return switch (type.typeId()) {
            case LIST -> Types.ListType.ofOptional(first.fieldId(), first.type());
            case MAP ->
                Types.MapType.ofOptional(
                        first.fieldId(),
                        fields.get(1).fieldId(),
                        first.type(),
                        fields.get(1).type());
            default -> Types.StructType.of(fields);
        };
    }

    static Set<Integer> storedIds(String location) throws IOException {
        try (var files = new RawLocalFileSystem()) {
            files.initialize(URI.create("file:///"), CONFIGURATION);
            var options = OrcFile.readerOptions(CONFIGURATION).filesystem(files);
            try (var reader = OrcFile.createReader(new Path(location), options)) {
                return TypeUtil.indexById(
                                ORCSchemaUtil.convert(reader.getSchema()).asStruct())
                        .keySet();
            }
        }
    }

    /** Gives its initial default to each field whose value is not {@code known}. */
    static void fillDefaults(Type type, Object value, Set<Integer> known) {
        if (value instanceof Record record) {
            for (NestedField field : type.asStructType().fields()) {
                if (known.contains(field.fieldId())) {
                    fillDefaults(field.type(), record.getField(field.name()), known);
                } else if (field.initialDefault() != null) {
                    record.setField(
                            field.name(), GenericDataUtil.internalToGeneric(field.type(), field.initialDefault()));
                }
            }
        } else if (value instanceof List<?> list) {
            list.forEach(element -> fillDefaults(type.asListType().elementType(), element, known));
        } else if (value instanceof Map<?, ?> map) {
            map.values().forEach(entry -> fillDefaults(type.asMapType().valueType(), entry, known));
        }
    }

    private static boolean isLacking(Type type) {
        return type.typeId() == Type.TypeID.GEOMETRY || type.typeId() == Type.TypeID.GEOGRAPHY || type.isVariantType();
    }
}

package io.crampon.differential;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.variants.Variant;
import org.apache.iceberg.variants.VariantValue;
import org.apache.iceberg.variants.Variants;

/** One form, which compares by value and prints well, for what Iceberg Java and Crampon return. */
final class Plain {
    private Plain() {}

    /** Iceberg's value may be of a later, wider type, and its structs may have more fields. */
    static Object of(Type type, Object value) {
        if (value == null) {
            return null;
        }
        return switch (type.typeId()) {
            case STRUCT -> struct(type.asStructType().fields(), value);
            case LIST ->
                ((List<?>) value)
                        .stream()
                                .map(element -> of(type.asListType().elementType(), element))
                                .toList();
            case MAP -> {
                Map<Object, Object> entries = new HashMap<>();
                ((Map<?, ?>) value)
                        .forEach((key, entry) -> entries.put(
                                of(type.asMapType().keyType(), key),
                                of(type.asMapType().valueType(), entry)));
                yield entries;
            }
            case VARIANT -> variant(value instanceof Variant variant ? variant.value() : parse((List<?>) value));
            case INTEGER -> Math.toIntExact(((Number) value).longValue());
            case FLOAT -> ((Number) value).floatValue();
            case FIXED, BINARY, GEOMETRY, GEOGRAPHY -> hex(value);
            default -> value;
        };
    }

    static Object member(Record record, int id) {
        return record.getField(record.struct().field(id).name());
    }

    private static List<Object> struct(List<NestedField> fields, Object value) {
        List<Object> members = new ArrayList<>();
        for (NestedField field : fields) {
            Object member = value instanceof Record record
                    ? member(record, field.fieldId())
                    : ((List<?>) value).get(members.size());
            members.add(of(field.type(), member));
        }
        return members;
    }

    private static String hex(Object value) {
        return HexFormat.of()
                .formatHex(value instanceof ByteBuffer buffer ? ByteBuffers.toByteArray(buffer) : (byte[]) value);
    }

    private static VariantValue parse(List<?> metadataAndValue) {
        return Variants.value(
                Variants.metadata(((ByteBuffer) metadataAndValue.get(0)).order(ByteOrder.LITTLE_ENDIAN)),
                ((ByteBuffer) metadataAndValue.get(1)).order(ByteOrder.LITTLE_ENDIAN));
    }

    private static Object variant(VariantValue value) {
        switch (value.type()) {
            case OBJECT -> {
                Map<String, Object> members = new TreeMap<>();
                for (String name : value.asObject().fieldNames()) {
                    members.put(name, variant(value.asObject().get(name)));
                }
                return members;
            }
            case ARRAY -> {
                List<Object> elements = new ArrayList<>();
                while (elements.size() < value.asArray().numElements()) {
                    elements.add(variant(value.asArray().get(elements.size())));
                }
                return elements;
            }
            default -> {
                Object primitive = value.asPrimitive().get();
                return value.type() + " " + (primitive instanceof ByteBuffer ? hex(primitive) : primitive);
            }
        }
    }
}

package io.crampon.formats;

import io.crampon.ScanDescription;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.orc.TypeDescription;

/** The Iceberg schema of an imported file, in which each field's id is its column number. */
public final class Schemas {
    /** The attribute that marks a timestamp as one of nanoseconds. */
    static final String UNIT = "iceberg.timestamp-unit";

    private Schemas() {}

    public static ScanDescription.Builder scan(TypeDescription root) {
        return ScanDescription.builder(type(root)).nameMapping(mapping(root));
    }

    /** A struct of fields that are in JSON already. */
    static String struct(List<String> fields) {
        return "{\"type\":\"struct\",\"fields\":" + fields + "}";
    }

    static String field(String name, TypeDescription type) {
        return String.format(
                "{\"id\":%d,\"name\":\"%s\",\"required\":false,\"type\":%s}", type.getId(), name, type(type));
    }

    static boolean hasNanoseconds(TypeDescription type) {
        return "NANOS".equals(type.getAttributeValue(UNIT));
    }

    private static String type(TypeDescription type) {
        List<TypeDescription> children = type.getChildren();
        return switch (type.getCategory()) {
            case STRUCT -> struct(members(type, Schemas::field));
            case LIST ->
                String.format(
                        "{\"type\":\"list\",\"element-id\":%d,\"element-required\":false,\"element\":%s}",
                        children.get(0).getId(), type(children.get(0)));
            case MAP ->
                String.format(
                        "{\"type\":\"map\",\"key-id\":%d,\"key\":%s,"
                                + "\"value-id\":%d,\"value-required\":false,\"value\":%s}",
                        children.get(0).getId(),
                        type(children.get(0)),
                        children.get(1).getId(),
                        type(children.get(1)));
            default -> '"' + primitive(type) + '"';
        };
    }

    private static String primitive(TypeDescription type) {
        return switch (type.getCategory()) {
            case BYTE, SHORT -> "int";
            case LONG -> "long";
            case CHAR, VARCHAR -> "string";
            case TIMESTAMP -> hasNanoseconds(type) ? "timestamp_ns" : "timestamp";
            case TIMESTAMP_INSTANT -> hasNanoseconds(type) ? "timestamptz_ns" : "timestamptz";
            default -> type.toString();
        };
    }

    private static String mapping(TypeDescription type) {
        BiFunction<String, TypeDescription, String> entry = (name, child) -> String.format(
                "{\"field-id\":%d,\"names\":[\"%s\"],\"fields\":%s}", child.getId(), name, mapping(child));
        return members(type, entry).toString();
    }

    private static List<String> members(TypeDescription type, BiFunction<String, TypeDescription, String> describe) {
        List<String> names = switch (type.getCategory()) {
            case STRUCT -> type.getFieldNames();
            case LIST -> List.of("element");
            case MAP -> List.of("key", "value");
            default -> List.of();
        };
        return IntStream.range(0, names.size())
                .mapToObj(index ->
                        describe.apply(names.get(index), type.getChildren().get(index)))
                .collect(Collectors.toList());
    }
}

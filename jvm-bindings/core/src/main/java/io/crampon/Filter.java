package io.crampon;

import java.io.Serializable;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * A condition on rows, with SQL's rules for null, as the JSON of a scan description's filter. It is checked against the
 * schema where it is used.
 */
public record Filter(String json) implements Serializable {
    public Filter {
        Objects.requireNonNull(json, "json");
    }

    /** Starts a condition on the column or struct field with this Iceberg field id. */
    public static Operand field(int fieldId) {
        return new Operand(fieldId, null);
    }

    /** True if there are no parts. */
    public static Filter and(List<Filter> parts) {
        return of(operator("and").set("args", array(parts, "parts", Filter::json)));
    }

    /** False if there are no parts. */
    public static Filter or(List<Filter> parts) {
        return of(operator("or").set("args", array(parts, "parts", Filter::json)));
    }

    public static Filter not(Filter part) {
        return of(operator("not").set("arg", Objects.requireNonNull(part, "part").json));
    }

    /** A field to test. Values are of the class that {@link Column#get} returns for its type, and never null. */
    public static final class Operand {
        private final int fieldId;
        private final String collation;

        private Operand(int fieldId, String collation) {
            this.fieldId = fieldId;
            this.collation = collation;
        }

        /** Compares and searches a string field as {@link Collation#forName} of this name does. */
        public Operand collate(String collation) {
            return new Operand(fieldId, Objects.requireNonNull(collation, "collation"));
        }

        /**
         * Compares and searches a string field as this very collation does, host-matched or not. A process that uses
         * the filter must have opened the same one, or else it is unsupported.
         */
        public Operand collate(Collation collation) {
            return collate(Objects.requireNonNull(collation, "collation").name() + "@" + collation.version());
        }

        public Filter isNull() {
            return of(operator("is-null").set("field-id", fieldId));
        }

        public Filter isNaN() {
            return of(operator("is-nan").set("field-id", fieldId));
        }

        public Filter equalTo(Object value) {
            return of(test("eq", value));
        }

        public Filter notEqualTo(Object value) {
            return of(test("not-eq", value));
        }

        public Filter lessThan(Object value) {
            return of(test("lt", value));
        }

        public Filter atMost(Object value) {
            return of(test("lt-eq", value));
        }

        public Filter greaterThan(Object value) {
            return of(test("gt", value));
        }

        public Filter atLeast(Object value) {
            return of(test("gt-eq", value));
        }

        public Filter in(Collection<?> values) {
            return of(test("in").set("values", array(values, "values", Filter::literal)));
        }

        public Filter startsWith(String value) {
            return of(test("starts-with", value));
        }

        public Filter endsWith(String value) {
            return of(test("ends-with", value));
        }

        public Filter contains(String value) {
            return of(test("contains", value));
        }

        /** SQL's LIKE, with no escape character. */
        public Filter like(String pattern) {
            return of(test("like", Objects.requireNonNull(pattern, "pattern")));
        }

        public Filter like(String pattern, char escape) {
            JsonObject like = test("like", Objects.requireNonNull(pattern, "pattern"));
            return of(like.setString("escape", Character.toString(escape)));
        }

        private JsonObject test(String name, Object value) {
            return test(name).set("value", literal(Objects.requireNonNull(value, "value")));
        }

        private JsonObject test(String name) {
            JsonObject test = operator(name).set("field-id", fieldId);
            return collation == null ? test : test.setString("collation", collation);
        }
    }

    private static JsonObject operator(String name) {
        return new JsonObject().setString("op", name);
    }

    private static Filter of(JsonObject json) {
        return new Filter(json.toString());
    }

    private static <T> String array(Collection<T> items, String name, Function<T, String> json) {
        return Objects.requireNonNull(items, name).stream()
                .map(item -> json.apply(Objects.requireNonNull(item, name)))
                .collect(Collectors.joining(",", "[", "]"));
    }

    /** Iceberg's JSON encoding of a single value. */
    private static String literal(Object value) {
        if (value instanceof Boolean || value instanceof Integer || value instanceof Long) {
            return value.toString();
        } else if (value instanceof Float || value instanceof Double) {
            double number = ((Number) value).doubleValue();
            return Double.isFinite(number) ? Double.toString(number) : JsonObject.quote(Double.toString(number));
        }
        return JsonObject.quote(text(value));
    }

    private static String text(Object value) {
        if (value instanceof String || value instanceof UUID || value instanceof LocalDate) {
            return value.toString();
        } else if (value instanceof BigDecimal decimal) {
            return decimal.stripTrailingZeros().toString();
        } else if (value instanceof LocalTime time) {
            return DateTimeFormatter.ISO_LOCAL_TIME.format(time);
        } else if (value instanceof LocalDateTime local) {
            return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(local);
        } else if (value instanceof OffsetDateTime zoned) {
            return text(zoned.withOffsetSameInstant(ZoneOffset.UTC).toLocalDateTime()) + "+00:00";
        } else if (value instanceof ByteBuffer buffer) {
            byte[] bytes = new byte[buffer.remaining()];
            buffer.get(buffer.position(), bytes);
            return HexFormat.of().formatHex(bytes);
        }
        throw new CramponException.InvalidArgument(
                "a filter's value cannot be a " + value.getClass().getTypeName(), null);
    }
}

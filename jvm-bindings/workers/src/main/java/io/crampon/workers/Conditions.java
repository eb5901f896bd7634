package io.crampon.workers;

import io.crampon.Filter;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** Turns the ranges that an engine allows for a field into a filter. The engine tests the rows again. */
public final class Conditions {
    /** Each range is a pass over the rows, so more than this many are replaced by their span. */
    private static final int MOST_RANGES = 16;

    private static final LocalDateTime EPOCH = LocalDate.EPOCH.atStartOfDay();

    private Conditions() {}

    /** Its ends are in Iceberg's internal form, such as microseconds for a timestamp, or null if there is none. */
    public record Range(Object low, boolean includesLow, Object high, boolean includesHigh) {
        boolean isOneValue() {
            return low != null && low.equals(high) && includesLow && includesHigh;
        }
    }

    /** {@code ranges} are in ascending order. */
    public static Filter of(Types.NestedField field, boolean allowsNull, List<Range> ranges) {
        List<Range> wide = ranges.stream().filter(range -> !range.isOneValue()).toList();
        List<Object> values = ranges.stream()
                .filter(Range::isOneValue)
                .map(range -> literal(field.type(), range.low))
                .toList();
        List<Filter> choices = new ArrayList<>();
        if (wide.size() > MOST_RANGES) {
            choices.add(within(field, new Range(wide.get(0).low, true, wide.get(wide.size() - 1).high, true)));
        } else {
            wide.forEach(range -> choices.add(within(field, range)));
        }
        if (!values.isEmpty()) {
            choices.add(Filter.field(field.fieldId()).in(values));
        }
        if (allowsNull) {
            choices.add(Filter.field(field.fieldId()).isNull());
        }
        return Filter.or(choices);
    }

    /** A bound that is not UTF-8 would move if it were decoded. */
    public static String text(byte[] bytes) {
        String text = new String(bytes, StandardCharsets.UTF_8);
        if (!StandardCharsets.UTF_8.encode(text).equals(ByteBuffer.wrap(bytes))) {
            throw new IllegalArgumentException("a string is not UTF-8");
        }
        return text;
    }

    private static Filter within(Types.NestedField field, Range range) {
        Filter.Operand operand = Filter.field(field.fieldId());
        List<Filter> parts = new ArrayList<>();
        if (range.low != null) {
            Object low = literal(field.type(), range.low);
            parts.add(range.includesLow ? operand.atLeast(low) : operand.greaterThan(low));
        }
        if (range.high != null) {
            Object high = literal(field.type(), range.high);
            parts.add(range.includesHigh ? operand.atMost(high) : operand.lessThan(high));
        } else if (range.low instanceof Float || range.low instanceof Double) {
            // In these engines NaN is greater than nothing, and saying so lets bounds prune.
            parts.add(Filter.not(operand.isNaN()));
        }
        return parts.isEmpty() ? Filter.not(operand.isNull()) : Filter.and(parts);
    }

    /** Types go by name, because Presto's Iceberg is older than some of them. */
    private static Object literal(Type type, Object value) {
        return switch (type.toString()) {
            case "date" -> LocalDate.ofEpochDay((Integer) value);
            case "time" -> LocalTime.ofNanoOfDay(Math.multiplyExact((Long) value, 1000));
            case "timestamp" -> EPOCH.plus((Long) value, ChronoUnit.MICROS);
            case "timestamptz" -> EPOCH.plus((Long) value, ChronoUnit.MICROS).atOffset(ZoneOffset.UTC);
            case "timestamp_ns" -> EPOCH.plusNanos((Long) value);
            case "timestamptz_ns" -> EPOCH.plusNanos((Long) value).atOffset(ZoneOffset.UTC);
            default -> value;
        };
    }
}

package io.crampon;

import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;

/** The convenient, slow way to read a column: one object for each value. */
final class BoxedValues {
    private BoxedValues() {}

    /** The value of a row that is not null. */
    static Object of(Column column, int row) {
        return switch (column.field().type()) {
            case UNKNOWN -> null;
            case BOOLEAN -> column.getBoolean(row);
            case INT -> column.getInt(row);
            case LONG -> column.getLong(row);
            case FLOAT -> column.getFloat(row);
            case DOUBLE -> column.getDouble(row);
            case DECIMAL -> column.getDecimal(row);
            case DATE -> LocalDate.ofEpochDay(column.getInt(row));
            case TIME -> LocalTime.MIDNIGHT.plus(column.getLong(row), ChronoUnit.MICROS);
            case TIMESTAMP -> inUtc(column.getLong(row), 1_000_000).toLocalDateTime();
            case TIMESTAMPTZ -> inUtc(column.getLong(row), 1_000_000);
            case TIMESTAMP_NS -> inUtc(column.getLong(row), 1_000_000_000).toLocalDateTime();
            case TIMESTAMPTZ_NS -> inUtc(column.getLong(row), 1_000_000_000);
            case STRING -> column.getString(row);
            case UUID -> column.getUuid(row);
            case FIXED, BINARY, GEOMETRY, GEOGRAPHY -> ByteBuffer.wrap(column.getBytes(row));
            case STRUCT, VARIANT ->
                list(
                        0,
                        column.field().children().size(),
                        index -> column.child(index).get(row));
            case LIST -> list(column.offset(row), column.offset(row + 1), column.child(0)::get);
            case MAP -> map(column, row);
        };
    }

    private static OffsetDateTime inUtc(long ticks, long perSecond) {
        long nanoseconds = Math.floorMod(ticks, perSecond) * (1_000_000_000 / perSecond);
        return Instant.ofEpochSecond(Math.floorDiv(ticks, perSecond), nanoseconds)
                .atOffset(ZoneOffset.UTC);
    }

    private static List<Object> list(int start, int end, IntFunction<Object> value) {
        Object[] values = new Object[end - start];
        Arrays.setAll(values, index -> value.apply(start + index));
        return Arrays.asList(values);
    }

    private static Map<Object, Object> map(Column column, int row) {
        Map<Object, Object> entries = new LinkedHashMap<>();
        for (int entry = column.offset(row); entry < column.offset(row + 1); entry++) {
            entries.put(column.child(0).get(entry), column.child(1).get(entry));
        }
        return entries;
    }
}

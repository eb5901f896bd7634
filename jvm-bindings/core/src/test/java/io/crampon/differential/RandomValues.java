package io.crampon.differential;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.data.GenericDataUtil;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/**
 * The rows of one file. Each field gets a habit, such as ascending or repeating a few values, so that statistics,
 * dictionaries and bloom filters can rule things out. Values are numbered, so they recur in other files.
 */
final class RandomValues {
    private static final int SPREAD = 200;
    private static final List<String> STEMS =
            List.of("", "Muller", "a long prefix that outlasts truncation ", "muller", "müller", "東京", "\uFFFD", "𝄞");

    private enum Order {
        CONSTANT,
        FEW,
        ASCENDING,
        SCATTERED
    }

    private enum Nulls {
        NONE,
        SOME,
        RUNS,
        ALL
    }

    private record Habit(Order order, Nulls nulls, int base, boolean extremes) {}

    private final Dice dice;
    private final boolean isForOrc;
    private final Map<Integer, Habit> habits = new HashMap<>();
    private int row;

    RandomValues(Dice dice, boolean isForOrc) {
        this.dice = dice;
        this.isForOrc = isForOrc;
    }

    Record nextRow(Types.StructType type) {
        row++;
        return struct(type);
    }

    private Record struct(Types.StructType type) {
        Record record = GenericRecord.create(type);
        for (int position = 0; position < record.size(); position++) {
            record.set(position, value(type.fields().get(position)));
        }
        return record;
    }

    private Object value(NestedField field) {
        Habit habit = habits.computeIfAbsent(field.fieldId(), id -> newHabit());
        boolean isNull = switch (habit.nulls) {
            case NONE -> false;
            case SOME -> dice.oneIn(5);
            case RUNS -> (row + habit.base + SPREAD) / 25 % 3 == 0;
            case ALL -> true;
        };
        if (isNull && field.isOptional()) {
            return null;
        }
        int number = habit.base
                + switch (habit.order) {
                    case CONSTANT -> 0;
                    case FEW -> 7 * dice.between(0, 4);
                    case ASCENDING -> row / 2;
                    case SCATTERED -> dice.between(-SPREAD, SPREAD);
                };
        Type type = field.type();
        return switch (type.typeId()) {
            case UNKNOWN -> null;
            case STRUCT -> struct(type.asStructType());
            case LIST -> list(type.asListType().fields().get(0));
            case MAP -> map(type.asMapType().fields());
            case VARIANT -> new RandomVariants(dice).variant(habit.base);
            case GEOMETRY, GEOGRAPHY -> point(number);
            default -> {
                Object value = GenericDataUtil.internalToGeneric(
                        type, habit.extremes && dice.oneIn(6) ? extreme(dice, type) : numbered(type, number));
                yield !isForOrc || OrcLimits.keeps(value) ? value : GenericDataUtil.internalToGeneric(type, 0L);
            }
        };
    }

    private Habit newHabit() {
        Nulls nulls = dice.oneIn(15) ? Nulls.ALL : dice.of(Nulls.NONE, Nulls.NONE, Nulls.SOME, Nulls.SOME, Nulls.RUNS);
        Order order = dice.oneIn(10) ? Order.CONSTANT : dice.of(Order.FEW, Order.ASCENDING, Order.SCATTERED);
        return new Habit(order, nulls, dice.between(-SPREAD, SPREAD / 2), dice.oneIn(4));
    }

    private List<Object> list(NestedField element) {
        List<Object> list = new ArrayList<>();
        for (int left = dice.between(0, 3); left > 0; left--) {
            list.add(value(element));
        }
        return list;
    }

    private Map<Object, Object> map(List<NestedField> entry) {
        Map<Object, Object> keys = new LinkedHashMap<>();
        list(entry.get(0)).forEach(key -> keys.put(Plain.of(entry.get(0).type(), key), key));
        Map<Object, Object> map = new LinkedHashMap<>();
        keys.values().forEach(key -> map.put(key, value(entry.get(1))));
        return map;
    }

    /** Any value of an ordered type, in Iceberg's internal form. */
    static Object any(Dice dice, Type type) {
        return dice.oneIn(4) ? extreme(dice, type) : ordinary(dice, type);
    }

    static Object ordinary(Dice dice, Type type) {
        return numbered(type, dice.between(-SPREAD, SPREAD));
    }

    /** Mostly, a greater number gives a greater value. */
    private static Object numbered(Type type, int number) {
        return switch (type.typeId()) {
            case BOOLEAN -> (number & 16) != 0;
            case INTEGER -> number;
            case LONG -> Math.abs(number) < SPREAD / 2 ? number : number * 30_000_000_001L;
            case FLOAT -> number / 10f;
            case DOUBLE -> number / 10.0;
            case DECIMAL -> {
                Types.DecimalType decimal = (Types.DecimalType) type;
                BigInteger step = BigInteger.TEN.pow(Math.abs(number) < SPREAD / 2 ? 0 : decimal.precision() - 4);
                yield new BigDecimal(step.multiply(BigInteger.valueOf(number)), decimal.scale());
            }
            case DATE -> number * 9;
            case TIME -> Math.floorMod((number + 2 * SPREAD) * 60_000_001L, 86_400_000_000L);
            // On the hour or a tick to either side, where the time transforms change.
            case TIMESTAMP -> number / 3 * 42 * 3_600_000_000L + number % 3 - 1;
            case TIMESTAMP_NANO -> number / 3 * 42 * 3_600_000_000_000L + number % 3 - 1;
            case STRING -> STEMS.get(Math.floorMod(Math.floorDiv(number, 50), STEMS.size())) + (number + 5000);
            case UUID -> new UUID((long) number << 54, number);
            case FIXED -> bytes(((Types.FixedType) type).length(), number);
            case BINARY -> bytes(2 + Math.floorMod(number, 3) * 9, number);
            default -> throw new IllegalArgumentException(type.toString());
        };
    }

    private static Object extreme(Dice dice, Type type) {
        return switch (type.typeId()) {
            case INTEGER -> dice.of(Integer.MIN_VALUE, Integer.MAX_VALUE, 0, -1);
            case LONG -> dice.of(Long.MIN_VALUE, Long.MAX_VALUE, 0L, 1L << 31);
            case FLOAT -> dice.of(Float.NaN, Float.NaN, 0f, -0f, Float.NEGATIVE_INFINITY, Float.MAX_VALUE);
            case DOUBLE -> dice.of(Double.NaN, Double.NaN, 0.0, -0.0, Double.POSITIVE_INFINITY, Double.MIN_VALUE);
            case DECIMAL -> {
                Types.DecimalType decimal = (Types.DecimalType) type;
                BigInteger most = BigInteger.TEN.pow(decimal.precision()).subtract(BigInteger.ONE);
                // Truncating the least value would need one more digit than the type has.
                yield new BigDecimal(dice.of(most, most.shiftRight(1).negate(), BigInteger.ZERO), decimal.scale());
            }
            case DATE -> dice.of(-719_162, 2_932_896, -1, 0);
            case TIME -> dice.of(0L, 86_399_999_999L);
            case TIMESTAMP -> dice.of(-62_135_596_800_000_000L, 253_402_300_799_999_999L, -1L, 0L);
            case TIMESTAMP_NANO -> dice.of(-9_000_000_000_000_000_001L, 9_000_000_000_000_000_001L, -1L, 0L);
            case STRING -> dice.of("", "\0", "'\"\\%_", "\uDBFF\uDFFF".repeat(20), "\uD7FF".repeat(17), "x".repeat(90));
            case UUID -> dice.of(new UUID(0, 0), new UUID(-1, -1), new UUID(0, Long.MIN_VALUE));
            case FIXED -> bytes(((Types.FixedType) type).length(), dice.of(0, -1));
            case BINARY -> bytes(dice.of(0, 1, 70), dice.of(0, -1));
            default -> numbered(type, 0);
        };
    }

    private static ByteBuffer bytes(int length, int number) {
        byte[] bytes = new byte[length];
        Arrays.fill(bytes, (byte) number);
        if (length > 0) {
            bytes[0] = (byte) (number >> 2);
        }
        return ByteBuffer.wrap(bytes);
    }

    /** In well-known binary. */
    private static ByteBuffer point(int number) {
        ByteBuffer point = ByteBuffer.allocate(21).order(ByteOrder.LITTLE_ENDIAN);
        return point.put((byte) 1)
                .putInt(1)
                .putDouble(number % 180)
                .putDouble(number % 90)
                .flip();
    }
}

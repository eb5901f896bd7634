package io.crampon;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** Seeded values of any Iceberg type. */
final class RandomRows {
    static final Schema EVERY_TYPE = new Schema(
            required(1, "id", Types.LongType.get()),
            optional(2, "region", Types.StringType.get()),
            optional(3, "name", Types.StringType.get()),
            optional(4, "flag", Types.BooleanType.get()),
            optional(5, "count", Types.IntegerType.get()),
            optional(6, "ratio", Types.FloatType.get()),
            optional(7, "weight", Types.DoubleType.get()),
            optional(8, "price", Types.DecimalType.of(9, 2)),
            optional(9, "total", Types.DecimalType.of(18, 0)),
            optional(10, "wide", Types.DecimalType.of(38, 10)),
            optional(11, "day", Types.DateType.get()),
            optional(12, "time", Types.TimeType.get()),
            optional(13, "local", Types.TimestampType.withoutZone()),
            optional(14, "zoned", Types.TimestampType.withZone()),
            optional(15, "uuid", Types.UUIDType.get()),
            optional(16, "code", Types.FixedType.ofLength(3)),
            optional(17, "blob", Types.BinaryType.get()),
            optional(
                    18,
                    "address",
                    Types.StructType.of(
                            optional(21, "city", Types.StringType.get()),
                            required(22, "verified", Types.BooleanType.get()),
                            optional(23, "floors", Types.ListType.ofOptional(24, Types.IntegerType.get())))),
            optional(
                    19,
                    "items",
                    Types.ListType.ofOptional(
                            25,
                            Types.StructType.of(
                                    required(26, "sku", Types.StringType.get()),
                                    optional(27, "cost", Types.DecimalType.of(20, 2))))),
            optional(
                    20,
                    "tags",
                    Types.MapType.ofOptional(
                            28, 29, Types.StringType.get(), Types.ListType.ofRequired(30, Types.DoubleType.get()))));

    private static final List<String> WORDS = List.of("", "a", "Müller", "Ёлка", "東京", "𝄞\0", "x".repeat(70));
    private static final double[] ODD_NUMBERS = {Double.NaN, -0.0, Double.NEGATIVE_INFINITY};

    private final Random random;

    RandomRows(Random random) {
        this.random = random;
    }

    Record struct(Types.StructType type) {
        Record record = GenericRecord.create(type);
        type.fields().forEach(field -> record.setField(field.name(), value(field)));
        return record;
    }

    private Object value(Types.NestedField field) {
        Type type = field.type();
        if (field.isOptional() && random.nextInt(5) == 0) {
            return null;
        }
        return switch (type.typeId()) {
            case UNKNOWN -> null;
            case BOOLEAN -> random.nextBoolean();
            case INTEGER -> random.nextInt(-20, 20);
            case LONG -> random.nextLong();
            case FLOAT -> (float) number();
            case DOUBLE -> number();
            case DECIMAL -> decimal((Types.DecimalType) type);
            case DATE -> LocalDate.ofEpochDay(random.nextInt(-50_000, 50_000));
            case TIME -> LocalTime.ofNanoOfDay(random.nextLong(86_400_000_000L) * 1000);
            case TIMESTAMP -> timestamp(1000, ((Types.TimestampType) type).shouldAdjustToUTC());
            case TIMESTAMP_NANO -> timestamp(1, ((Types.TimestampNanoType) type).shouldAdjustToUTC());
            case STRING -> WORDS.get(random.nextInt(WORDS.size()));
            case UUID -> new UUID(random.nextLong(), random.nextLong());
            case FIXED -> bytes(((Types.FixedType) type).length());
            case BINARY -> ByteBuffer.wrap(bytes(random.nextInt(6)));
            case STRUCT -> struct(type.asStructType());
            case LIST -> list(type.asListType().fields().get(0));
            case MAP -> map(type.asMapType().fields());
            default -> throw new IllegalArgumentException(type.toString());
        };
    }

    private double number() {
        return random.nextInt(8) == 0 ? ODD_NUMBERS[random.nextInt(ODD_NUMBERS.length)] : random.nextGaussian();
    }

    private BigDecimal decimal(Types.DecimalType type) {
        BigInteger digits = new BigInteger(random.nextInt(130), random).mod(BigInteger.TEN.pow(type.precision()));
        return new BigDecimal(random.nextBoolean() ? digits : digits.negate(), type.scale());
    }

    private Object timestamp(int nanosecondsPerTick, boolean zoned) {
        int nanoseconds = random.nextInt(1_000_000_000 / nanosecondsPerTick) * nanosecondsPerTick;
        LocalDateTime local = LocalDateTime.ofEpochSecond(random.nextInt(), nanoseconds, ZoneOffset.UTC);
        return zoned ? local.atOffset(ZoneOffset.UTC) : local;
    }

    private byte[] bytes(int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return bytes;
    }

    private List<Object> list(Types.NestedField element) {
        List<Object> list = new ArrayList<>();
        for (int left = random.nextInt(4); left > 0; left--) {
            list.add(value(element));
        }
        return list;
    }

    private Map<Object, Object> map(List<Types.NestedField> entry) {
        Map<Object, Object> map = new HashMap<>();
        list(entry.get(0)).forEach(key -> map.put(key, value(entry.get(1))));
        return map;
    }
}

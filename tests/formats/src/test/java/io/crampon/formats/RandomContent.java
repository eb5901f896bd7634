package io.crampon.formats;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import org.apache.orc.TypeDescription;

/** A random schema and rows. Each column has a habit, so that writers choose each of their encodings. */
final class RandomContent {
    private static final String COMMON = "boolean tinyint smallint int bigint bigint float double string string binary";
    private static final String ORC_ONLY =
            "date decimal(5,2) decimal(18,4) decimal(19,0) decimal(38,10) varchar(200) char(200)";
    private static final long YEAR = 31_556_952;

    private enum Order {
        CONSTANT,
        FEW,
        ASCENDING,
        STEADY,
        SCATTERED,
        OUTLIERS,
        SHORT_RUNS
    }

    private record Habit(Order order, int bits, long base, int nullsInHundred, boolean nullsCluster) {}

    final Random random;
    final TypeDescription schema;
    final List<List<Object>> rows = new ArrayList<>();

    private final boolean isDwrf;
    private final Map<Integer, Habit> habits = new HashMap<>();

    RandomContent(long seed, boolean isDwrf) {
        // Random's first values are alike for neighbouring seeds.
        random = new Random(new SplittableRandom(seed).nextLong());
        this.isDwrf = isDwrf;
        schema = struct(random.nextInt(1, 7), 2);
        for (int left = of(1, 40, 1500, 3100, 4000) + random.nextInt(3); left > 0; left--) {
            rows.add(members(schema));
        }
    }

    @SafeVarargs
    final <T> T of(T... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private TypeDescription struct(int width, int depth) {
        TypeDescription struct = TypeDescription.createStruct();
        for (int index = 0; index < width; index++) {
            struct.addField("f" + index, type(depth));
        }
        return struct;
    }

    private TypeDescription type(int depth) {
        return switch (random.nextInt(depth > 0 ? 0 : 4, 12)) {
            case 0 -> struct(random.nextInt(1, 4), depth - 1);
            case 1 -> TypeDescription.createList(type(depth - 1));
            case 2, 3 ->
                TypeDescription.createMap(
                        TypeDescription.fromString(of("tinyint", "int", "bigint", "string")), type(depth - 1));
            case 4 -> timestamp();
            default -> TypeDescription.fromString(of((isDwrf ? COMMON : COMMON + " " + ORC_ONLY).split(" ")));
        };
    }

    private TypeDescription timestamp() {
        if (isDwrf) {
            return TypeDescription.createTimestamp();
        }
        TypeDescription type = of(TypeDescription.createTimestamp(), TypeDescription.createTimestampInstant());
        return random.nextBoolean() ? type.setAttribute(Schemas.UNIT, "NANOS") : type;
    }

    private List<Object> members(TypeDescription struct) {
        return struct.getChildren().stream().map(this::nullable).toList();
    }

    private Object nullable(TypeDescription type) {
        Habit habit = habits.computeIfAbsent(
                type.getId(),
                id -> new Habit(
                        of(Order.values()),
                        random.nextInt(1, 65),
                        random.nextLong() >> random.nextInt(64),
                        of(0, 0, 0, 3, 30, 90, 100),
                        random.nextInt(3) == 0));
        int draw = habit.nullsCluster ? (rows.size() / 25 + type.getId() * 37) % 100 : random.nextInt(100);
        return draw < habit.nullsInHundred ? null : value(type, number(habit));
    }

    private long number(Habit habit) {
        long wide = random.nextLong() >> (64 - habit.bits);
        return switch (habit.order) {
            case CONSTANT -> habit.base;
            case FEW -> habit.base + 1000L * random.nextInt(6);
            case ASCENDING -> habit.base + rows.size() * 8L + random.nextInt(8);
            case STEADY -> habit.base - rows.size() * 3L;
            case SCATTERED -> wide;
            case OUTLIERS -> random.nextInt(40) == 0 ? wide : random.nextInt(-20, 100);
            case SHORT_RUNS -> habit.base * (rows.size() / 5 % 11);
        };
    }

    private Object value(TypeDescription type, long number) {
        return switch (type.getCategory()) {
            case BOOLEAN -> (number & 8) != 0;
            case BYTE -> (int) (byte) number;
            case SHORT -> (int) (short) number;
            case INT -> (int) number;
            case LONG -> number;
            case FLOAT -> (float) fraction(number);
            case DOUBLE -> fraction(number);
            case DECIMAL -> {
                BigInteger digits = BigInteger.valueOf(number).pow(type.getPrecision() > 19 ? 3 : 1);
                yield new BigDecimal(digits.remainder(BigInteger.TEN.pow(type.getPrecision())), type.getScale());
            }
            case DATE -> LocalDate.ofEpochDay(number % 700_000);
            case TIMESTAMP -> time(type, number).toLocalDateTime();
            case TIMESTAMP_INSTANT -> time(type, number);
            case STRING, VARCHAR, CHAR -> text(number);
            case BINARY ->
                ByteBuffer.wrap(
                        number % 9 == 0
                                ? new byte[0]
                                : BigInteger.valueOf(number).toByteArray());
            case STRUCT -> members(type);
            case LIST -> list(type.getChildren().get(0), Math.floorMod(number, 4));
            case MAP -> map(type.getChildren(), Math.floorMod(number, 4));
            default -> throw new IllegalArgumentException(type.toString());
        };
    }

    private static double fraction(long number) {
        return switch (Math.floorMod(number, 211)) {
            case 1 -> Double.NaN;
            case 2 -> -0.0;
            case 3 -> Double.NEGATIVE_INFINITY;
            default -> number / 8.0;
        };
    }

    private static String text(long number) {
        return number % 13 == 0
                ? ""
                : List.of("", "größe ", "東京", "𝄞 long ".repeat(9)).get((int) (number >> 10 & 3)) + number;
    }

    /** Nanoseconds reach 290 years from 1970. Microseconds reach back before the Gregorian calendar. */
    private OffsetDateTime time(TypeDescription type, long number) {
        boolean hasNanoseconds = Schemas.hasNanoseconds(type);
        long second = number * 3600 % (YEAR * (hasNanoseconds ? 280 : 1900));
        long step = List.of(hasNanoseconds ? 1 : 1000, 1000, 1_000_000, 1_000_000_000)
                .get((int) (number & 3));
        return Instant.ofEpochSecond(second, Math.floorMod(number * 7919, 1_000_000_000) / step * step)
                .atOffset(ZoneOffset.UTC);
    }

    private List<Object> list(TypeDescription element, int size) {
        List<Object> list = new ArrayList<>();
        while (list.size() < size) {
            list.add(nullable(element));
        }
        return list;
    }

    private Map<Object, Object> map(List<TypeDescription> entry, int draws) {
        Map<Object, Object> map = new LinkedHashMap<>();
        for (int left = draws; left > 0; left--) {
            // Keys come and go, so that a flat map's stripes differ in them.
            map.put(value(entry.get(0), random.nextInt(-2, 4) + rows.size() / 900), nullable(entry.get(1)));
        }
        return map;
    }
}

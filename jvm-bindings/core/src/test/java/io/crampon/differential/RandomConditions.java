package io.crampon.differential;

import com.ibm.icu.text.Collator;
import com.ibm.icu.util.ULocale;
import io.crampon.Filter;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericDataUtil;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Type;

/**
 * Random filters with their truth under SQL's rules. Iceberg Java's evaluator cannot judge them: it sorts null first
 * instead of answering null, tells -0.0 from 0.0, and orders uuids as signed numbers. ICU4J judges the collated ones.
 */
final class RandomConditions {
    private record Operator(String name, BiFunction<Filter.Operand, Object, Filter> build, IntPredicate holds) {}

    private static final Operator EQUAL = new Operator("=", Filter.Operand::equalTo, order -> order == 0);
    private static final List<Operator> OPERATORS = List.of(
            EQUAL,
            EQUAL,
            EQUAL,
            new Operator("<>", Filter.Operand::notEqualTo, order -> order != 0),
            new Operator("<", Filter.Operand::lessThan, order -> order < 0),
            new Operator("<=", Filter.Operand::atMost, order -> order <= 0),
            new Operator(">", Filter.Operand::greaterThan, order -> order > 0),
            new Operator(">=", Filter.Operand::atLeast, order -> order >= 0));

    static final String COLLATION = "de_CI_AI";
    private static final Collator COLLATOR = collator();

    private final Dice dice;
    private final List<Record> rows;
    private final Set<String> features;
    private final List<Place> places;

    /** Fields in {@code favoured} are tested more often. Values mostly come from {@code rows}. */
    RandomConditions(Dice dice, Schema schema, Set<Integer> favoured, List<Record> rows, Set<String> features) {
        this.dice = dice;
        this.rows = rows;
        this.features = features;
        places = new ArrayList<>();
        for (Place place : Place.all(schema)) {
            int weight = favoured.contains(place.id()) ? 8 : RandomTypes.isOrdered(place.type()) ? 3 : 1;
            for (; weight > 0 && !place.isRepeated(); weight--) {
                places.add(place);
            }
        }
    }

    private static Collator collator() {
        Collator collator = Collator.getInstance(ULocale.GERMAN);
        collator.setStrength(Collator.PRIMARY);
        return collator.freeze();
    }

    Condition next(int depth) {
        if (depth == 0 || dice.oneIn(2)) {
            return leaf(dice.pick(places));
        } else if (dice.oneIn(3)) {
            Condition part = next(depth - 1);
            features.add("NOT");
            return new Condition(
                    Filter.not(part.filter()), part.truth().andThen(truth -> truth == null ? null : !truth));
        }
        List<Condition> parts = new ArrayList<>();
        for (int left = dice.between(2, 3); left > 0; left--) {
            parts.add(next(depth - 1));
        }
        boolean decisive = dice.oneIn(2);
        features.add(decisive ? "OR" : "AND");
        List<Filter> filters = parts.stream().map(Condition::filter).toList();
        return new Condition(decisive ? Filter.or(filters) : Filter.and(filters), row -> {
            List<Boolean> truths =
                    parts.stream().map(part -> part.truth().apply(row)).toList();
            if (truths.contains(decisive)) {
                return decisive;
            }
            return truths.contains(null) ? null : Boolean.valueOf(!decisive);
        });
    }

    private Condition leaf(Place place) {
        Type type = place.type();
        Filter.Operand field = Filter.field(place.id());
        features.add("filter on " + place.depth());
        if (!RandomTypes.isOrdered(type) || dice.oneIn(10)) {
            features.add("IS NULL");
            return new Condition(field.isNull(), row -> place.valueIn(row) == null);
        } else if (isFloating(type) && dice.oneIn(4)) {
            features.add("IS NAN");
            return new Condition(
                    field.isNaN(),
                    row -> place.valueIn(row) instanceof Number number && Double.isNaN(number.doubleValue()));
        } else if (type.typeId() == Type.TypeID.STRING && dice.oneIn(3)) {
            return search(place, field);
        } else if (type.typeId() == Type.TypeID.STRING && dice.oneIn(3)) {
            features.add("COLLATE");
            return compare(place, field.collate(COLLATION), COLLATOR);
        }
        return compare(place, field, order(type));
    }

    private Condition compare(Place place, Filter.Operand field, Comparator<Object> order) {
        if (dice.oneIn(5)) {
            List<Object> values = new ArrayList<>();
            for (int left = dice.of(1, 2, 5, 30); left > 0; left--) {
                values.add(literal(place));
            }
            features.add("IN");
            return unlessNull(
                    place, field.in(values), value -> values.stream().anyMatch(one -> order.compare(value, one) == 0));
        }
        Operator operator = dice.pick(OPERATORS);
        Object literal = literal(place);
        features.add(operator.name);
        return unlessNull(
                place,
                operator.build.apply(field, literal),
                value -> operator.holds.test(order.compare(value, literal)));
    }

    private Condition search(Place place, Filter.Operand field) {
        int[] whole = ((String) literal(place)).codePoints().toArray();
        int cut = dice.between(0, whole.length);
        String start = new String(whole, 0, cut);
        String end = new String(whole, cut, whole.length - cut);
        features.add("string search");
        return switch (dice.between(0, 5)) {
            case 0 -> unlessNull(place, field.endsWith(end), value -> ((String) value).endsWith(end));
            case 1 -> unlessNull(place, field.contains(start), value -> ((String) value).contains(start));
            case 2 ->
                unlessNull(
                        place,
                        field.like(start.replaceAll("[%_!]", "!$0") + "_%", '!'),
                        value -> ((String) value).startsWith(start) && !value.equals(start));
            default -> unlessNull(place, field.startsWith(start), value -> ((String) value).startsWith(start));
        };
    }

    private static Condition unlessNull(Place place, Filter filter, Predicate<Object> holds) {
        return new Condition(filter, row -> {
            Object value = place.valueIn(row);
            return value == null ? null : Boolean.valueOf(holds.test(value));
        });
    }

    /** As {@code Column.get} would return it. */
    private Object literal(Place place) {
        Type type = place.type();
        Object value = rows.isEmpty() || dice.oneIn(4) ? null : place.valueIn(dice.pick(rows));
        if (value == null) {
            value = GenericDataUtil.internalToGeneric(type, RandomValues.any(dice, type));
        }
        if (value instanceof byte[] bytes) {
            return ByteBuffer.wrap(bytes);
        }
        return value instanceof ByteBuffer ? value : Plain.of(type, value);
    }

    private static boolean isFloating(Type type) {
        return type.typeId() == Type.TypeID.FLOAT || type.typeId() == Type.TypeID.DOUBLE;
    }

    @SuppressWarnings("unchecked")
    private static Comparator<Object> order(Type type) {
        return switch (type.typeId()) {
            // Adding zero turns -0.0 into 0.0. NaN is equal to itself and greatest.
            case FLOAT, DOUBLE -> Comparator.comparingDouble(value -> ((Number) value).doubleValue() + 0.0);
            case INTEGER, LONG -> Comparator.comparingLong(value -> ((Number) value).longValue());
            case STRING -> Comparator.comparing(value -> (String) value, Comparators.charSequences());
            case UUID, FIXED, BINARY ->
                Comparator.comparing(value -> Plain.of(type, value).toString());
            default -> (left, right) -> ((Comparable<Object>) left).compareTo(right);
        };
    }
}

package io.crampon.writes;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;

/** What the table should hold. It knows columns by their dotted names, and nothing of field ids or files. */
final class Model {
    static final String COLUMNS = "id bigint NOT NULL, region varchar, price decimal(9, 2), score double,"
            + " info row(note varchar, size integer)";

    /** The leaves, in the table's order. Those after the first five are whole numbers. */
    final List<String> leaves = new ArrayList<>(List.of("id", "region", "price", "score", "info.note", "info.size"));

    final TreeMap<Long, Map<String, Object>> rows = new TreeMap<>();
    final Random random;

    private long nextId;

    /** One condition in three forms. */
    record Condition(String sql, Expression iceberg, Predicate<Map<String, Object>> test) {}

    Model(Random random) {
        this.random = random;
    }

    <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    List<String> numbers() {
        return leaves.subList(5, leaves.size());
    }

    Object value(String leaf) {
        return switch (leaf) {
            case "region" -> pick(List.of("north", "south", "Øst/vest"));
            case "price" -> BigDecimal.valueOf(random.nextInt(-9999, 9999), 2);
            case "score" -> random.nextInt(8) == 0 ? Double.NaN : random.nextInt(1, 40) / 4.0;
            case "info.note" ->
                pick(List.of("", "a long beginning that is the same ", "𝄞".repeat(17))) + random.nextInt(9);
            default -> (long) random.nextInt(-50, 50);
        };
    }

    Map<String, Object> row(long id) {
        Map<String, Object> row = new HashMap<>();
        leaves.forEach(leaf -> row.put(leaf, random.nextInt(6) == 0 ? null : value(leaf)));
        row.put("id", id);
        return row;
    }

    List<Map<String, Object>> insert(int most) {
        List<Map<String, Object>> added = new ArrayList<>();
        for (int left = random.nextInt(1, most); left > 0; left--) {
            added.add(row(nextId));
            rows.put(nextId++, added.get(added.size() - 1));
        }
        return added;
    }

    /** Mostly about a value that some row has, since bounds go wrong at their edges. */
    Condition condition() {
        String leaf = pick(leaves);
        Object present =
                rows.isEmpty() ? null : pick(List.copyOf(rows.values())).get(leaf);
        if (present == null) {
            return new Condition(leaf + " IS NULL", Expressions.isNull(leaf), row -> row.get(leaf) == null);
        } else if (present.equals(Double.NaN)) {
            return new Condition(leaf + " = 'NaN'", Expressions.isNaN(leaf), row -> present.equals(row.get(leaf)));
        }
        String literal = present instanceof String ? "'" + present + "'" : present.toString();
        if (present instanceof Double || random.nextBoolean()) {
            return new Condition(
                    leaf + " = " + literal, Expressions.equal(leaf, present), row -> present.equals(row.get(leaf)));
        }
        int sign = random.nextBoolean() ? 1 : -1;
        Expression bound =
                sign > 0 ? Expressions.greaterThanOrEqual(leaf, present) : Expressions.lessThanOrEqual(leaf, present);
        return new Condition(
                leaf + (sign > 0 ? " >= " : " <= ") + literal,
                Expressions.and(Expressions.notNull(leaf), bound),
                row -> row.get(leaf) != null && sign * compare(row.get(leaf), present) >= 0);
    }

    @SuppressWarnings("unchecked")
    private static int compare(Object left, Object right) {
        return ((Comparable<Object>) left).compareTo(right);
    }

    void add(String leaf) {
        leaves.add(leaf);
        rows.values().forEach(row -> row.put(leaf, null));
    }

    void drop(String leaf) {
        leaves.remove(leaf);
        rows.values().forEach(row -> row.remove(leaf));
    }

    void rename(String leaf, String renamed) {
        leaves.set(leaves.indexOf(leaf), renamed);
        rows.values().forEach(row -> row.put(renamed, row.remove(leaf)));
    }

    /** A name that may have been used before, so that a dropped field's values could wrongly come back. */
    String freeName(boolean isNested) {
        String name = (isNested ? "info.n" : "n") + random.nextInt(leaves.size());
        return leaves.contains(name) ? freeName(isNested) : name;
    }
}

package io.crampon.formats;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.crampon.Context;
import io.crampon.FileFormat;
import io.crampon.Filter;
import io.crampon.ScanDescription;
import io.crampon.SplitDescription;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import org.apache.orc.TypeDescription;

/** Some columns and the positions of a file's rows, with a filter on one column, in splits of a random size. */
final class RandomQuery {
    static final String POSITION = "{\"id\":2147483645,\"name\":\"_pos\",\"required\":true,\"type\":\"long\"}";

    private final Random random;
    private final TypeDescription schema;
    private final List<List<Object>> rows;
    private final List<Integer> columns = new ArrayList<>();
    private final ScanDescription.Builder scan;
    private Predicate<List<Object>> matches = row -> true;

    RandomQuery(Random random, TypeDescription schema, List<List<Object>> rows, boolean wantsEverything) {
        this.random = random;
        this.schema = schema;
        this.rows = rows;
        List<String> fields = new ArrayList<>(List.of(POSITION));
        for (int index = 0; index < schema.getChildren().size(); index++) {
            if (wantsEverything || random.nextInt(3) > 0) {
                columns.add(index);
                fields.add(Schemas.field(
                        schema.getFieldNames().get(index), schema.getChildren().get(index)));
            }
        }
        scan = Schemas.scan(schema)
                .projection(Schemas.struct(fields))
                .batchSize(random.nextInt(1, 1 << random.nextInt(6, 14)));
        if (!wantsEverything) {
            addFilter(random.nextInt(schema.getChildren().size()));
        }
    }

    private void addFilter(int column) {
        TypeDescription type = schema.getChildren().get(column);
        Filter.Operand field = Filter.field(type.getId());
        Object sample = rows.get(random.nextInt(rows.size())).get(column);
        if (sample == null || !type.getCategory().isPrimitive()) {
            boolean wantsNull = random.nextBoolean();
            scan.filter(wantsNull ? field.isNull() : Filter.not(field.isNull()));
            matches = row -> (row.get(column) == null) == wantsNull;
            return;
        }
        int choice = random.nextInt(6);
        scan.filter(
                switch (choice) {
                    case 0 -> field.atMost(sample);
                    case 1 -> field.atLeast(sample);
                    case 2 -> field.notEqualTo(sample);
                    default -> field.equalTo(sample);
                });
        IntPredicate holds =
                order -> choice == 0 ? order <= 0 : choice == 1 ? order >= 0 : (order == 0) != (choice == 2);
        matches = row -> row.get(column) != null && holds.test(compare(row.get(column), sample));
    }

    @SuppressWarnings("unchecked")
    private static int compare(Object left, Object right) {
        if (left instanceof String || left instanceof ByteBuffer) {
            return Arrays.compareUnsigned(ApacheWriter.asBytes(left), ApacheWriter.asBytes(right));
        } else if (left instanceof Float || left instanceof Double) {
            // Adding zero makes the two zeros equal.
            return Double.compare(((Number) left).doubleValue() + 0.0, ((Number) right).doubleValue() + 0.0);
        }
        return ((Comparable<Object>) left).compareTo(right);
    }

    void check(Context context, Path file, FileFormat format) throws IOException {
        long size = Files.size(file);
        long length = random.nextLong(size / 4, size * 2);
        ScanDescription description = scan.build();
        List<List<Object>> actual = new ArrayList<>();
        for (long start = 0; start < size; start += length) {
            var split = SplitDescription.builder(file.toString(), format, size).range(start, length);
            actual.addAll(new CramponReader(context, description, split.build()).all());
        }
        int count = 0;
        for (int position = 0; position < rows.size(); position++) {
            List<Object> row = rows.get(position);
            if (matches.test(row)) {
                List<Object> expected = new ArrayList<>(List.of((long) position));
                columns.forEach(column -> expected.add(row.get(column)));
                List<Object> read = count < actual.size() ? actual.get(count++) : null;
                if (!Objects.equals(expected, read)) {
                    assertEquals(expected, read, description.json());
                }
            }
        }
        assertEquals(count, actual.size(), description::json);
    }
}

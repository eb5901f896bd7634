package io.crampon;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.junit.jupiter.api.function.Executable;

/** Reads through Crampon into lists whose first column is an id, and checks outcomes. */
final class Rows {
    private Rows() {}

    static List<List<Object>> of(Batch batch) {
        List<List<Object>> rows = new ArrayList<>();
        for (int index = 0; index < batch.rowCount(); index++) {
            int row = index;
            rows.add(batch.columns().stream().map(column -> column.get(row)).toList());
        }
        return rows;
    }

    static List<List<Object>> of(Scan scan, SplitDescription split) {
        List<List<Object>> rows = new ArrayList<>();
        try (SplitReader reader = scan.open(split)) {
            for (Batch batch; (batch = reader.next()) != null; batch.close()) {
                rows.addAll(of(batch));
            }
        }
        return rows;
    }

    /** Plans and reads. A null storage means local files. */
    static List<List<Object>> of(Plan.Builder planner, Storage storage) {
        List<List<Object>> rows = new ArrayList<>();
        try (Context context = Context.create();
                Plan plan = planner.build();
                Scan scan = storage == null
                        ? Scan.create(context, plan.scan())
                        : Scan.create(context, storage, plan.scan())) {
            for (SplitDescription split; (split = plan.nextSplit()) != null; ) {
                rows.addAll(of(scan, split));
            }
        }
        return sorted(rows);
    }

    static List<List<Object>> sorted(List<List<Object>> rows) {
        return rows.stream()
                .sorted(Comparator.comparing(row -> (Long) row.get(0)))
                .toList();
    }

    static void assertSame(List<List<Object>> expected, List<List<Object>> actual) {
        for (int row = 0; row < Math.min(expected.size(), actual.size()); row++) {
            assertEquals(expected.get(row), actual.get(row));
        }
        assertEquals(expected.size(), actual.size());
    }

    static <T extends Throwable> T assertFails(Class<T> kind, String mention, Executable call) {
        T failure = assertThrows(kind, call);
        assertTrue(failure.getMessage().contains(mention), failure.getMessage());
        return failure;
    }
}

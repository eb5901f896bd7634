package io.crampon;

import static io.crampon.Rows.assertFails;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.crampon.CramponException.InvalidArgument;
import io.crampon.CramponException.NotFound;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/** What the random tables leave out: SQL text, changes during a scan, dictionary access, and mistakes. */
class QueryTest extends ScanFixture {
    private static final int NAME = 2;
    private static final int ZONED = 13;

    private Filter.Operand field(String name) {
        return Filter.field(table.iceberg.schema().findField(name).fieldId());
    }

    private List<List<Object>> read(UnaryOperator<Plan.Builder> options) {
        try (IcebergTable ours = IcebergTable.at(table.location()).open()) {
            return Rows.of(options.apply(ours.newPlan()), null);
        }
    }

    private void assertKeeps(Predicate<List<Object>> wanted, UnaryOperator<Plan.Builder> options) throws IOException {
        List<List<Object>> expected = table.expected().stream().filter(wanted).toList();
        assertFalse(expected.isEmpty());
        Rows.assertSame(expected, read(options));
    }

    @Test
    void sqlAndTypedFiltersTakeCollations() throws IOException {
        Predicate<List<Object>> wanted = row -> "Müller".equals(row.get(NAME));
        Filter.Operand name = field("name").collate("de_CI_AI");
        assertKeeps(wanted, plan -> plan.where("name COLLATE de_CI_AI = 'muller'"));
        assertKeeps(wanted, plan -> plan.filter(name.contains("ULL")));
        assertKeeps(wanted, plan -> plan.filter(name.like("mu_l%")));
        assertEquals(List.of(), read(plan -> plan.filter(field("name").equalTo("muller"))));
    }

    @Test
    void anInstantMayBeGivenInAnyZone() throws IOException {
        OffsetDateTime time = OffsetDateTime.of(1990, 1, 1, 0, 0, 0, 0, ZoneOffset.ofHoursMinutesSeconds(17, 1, 2));
        assertKeeps(
                row -> row.get(ZONED) instanceof OffsetDateTime zoned && zoned.isAfter(time),
                plan -> plan.filter(field("zoned").greaterThan(time)));
    }

    @Test
    void emptyListsHaveTheirLogicalMeaning() throws IOException {
        assertKeeps(row -> true, plan -> plan.filter(Filter.and(List.of())));
        assertEquals(List.of(), read(plan -> plan.filter(Filter.or(List.of()))));
        assertEquals(List.of(), read(plan -> plan.filter(field("id").in(List.of()))));
    }

    @Test
    void aValueThatTheColumnCannotHoldIsRefusedAndNeverRounded() {
        assertFails(
                InvalidArgument.class,
                "count",
                () -> scan.tighten(field("count").lessThan(1L << 40)));
        assertFails(
                InvalidArgument.class,
                "count",
                () -> scan.tighten(field("count").lessThan(1.5)));
        assertFails(
                InvalidArgument.class,
                "price",
                () -> scan.tighten(field("price").lessThan(new BigDecimal("0.005"))));
        assertFails(
                InvalidArgument.class, "time", () -> scan.tighten(field("time").lessThan(LocalTime.MAX)));
        LocalDateTime precise = LocalDateTime.of(2000, 1, 1, 0, 0, 0, 1);
        assertFails(
                InvalidArgument.class,
                "local",
                () -> scan.tighten(field("local").lessThan(precise)));
        assertFails(
                InvalidArgument.class, "java.time.Instant", () -> field("zoned").equalTo(Instant.EPOCH));
        assertFails(NullPointerException.class, "value", () -> field("id").equalTo(null));
        assertFails(NullPointerException.class, "values", () -> field("id").in(Arrays.asList(1L, null)));
    }

    @Test
    void anotherThreadTightensAnOpenReader() throws IOException {
        List<List<Object>> rest = new ArrayList<>();
        try (SplitReader reader = scan.open(split)) {
            reader.next().close();
            Filter late = field("id").atLeast(300L);
            CompletableFuture.runAsync(() -> scan.tighten(late)).join();
            scan.tighten(field("id").lessThan(350L));
            assertFails(InvalidArgument.class, "filter", () -> scan.tighten(new Filter("{")));
            for (Batch batch; (batch = reader.next()) != null; batch.close()) {
                rest.addAll(Rows.of(batch));
            }
        }
        List<List<Object>> expected = table.expected().stream()
                .filter(row -> (Long) row.get(0) / 50 == 6)
                .toList();
        Rows.assertSame(expected, rest);
        Rows.assertSame(expected, Rows.of(scan, split));
        scan.close();
        assertFails(CramponException.Closed.class, "scan", () -> scan.tighten(Filter.and(List.of())));
    }

    @Test
    void aDictionaryColumnGivesIndexesAndEntries() {
        try (IcebergTable ours = IcebergTable.at(table.location()).open();
                Plan plan =
                        ours.newPlan().batchSize(50).addDictionaryColumn("name").build();
                Scan encoding = Scan.create(context, plan.scan());
                SplitReader reader = encoding.open(split);
                Batch batch = reader.next();
                Batch plain = firstBatch()) {
            Column names = batch.column(NAME);
            assertNull(plain.column(NAME).dictionary());
            assertTrue(names.dictionary().size() < names.size());
            int[] indexes = new int[names.size()];
            names.copyInts(0, indexes, 0, indexes.length);
            for (int row = 0; row < indexes.length; row++) {
                String name = names.isNull(row) ? null : names.dictionary().getString(indexes[row]);
                assertEquals(plain.column(NAME).get(row), name);
            }
            assertEquals(Rows.of(plain), Rows.of(batch));
            assertFails(InvalidArgument.class, "dictionary-encoded", () -> names.offset(0));
        }
    }

    @Test
    void aPlanCountsWhatItPrunes() {
        try (IcebergTable ours = IcebergTable.at(table.location()).open();
                Plan plan = ours.newPlan().where("id > 400").build()) {
            assertNull(plan.nextSplit());
            assertEquals(1, plan.metric("data-files-pruned-by-statistics"));
            assertEquals(0, plan.metric("data-files-kept"));
            assertFails(InvalidArgument.class, "manifests-pruned", () -> plan.metric("files"));
        }
    }

    @Test
    void wrongOptionsAreNamed() {
        assertFails(NotFound.class, "nightly", () -> read(plan -> plan.ref("nightly")));
        assertFails(NotFound.class, "1970", () -> read(plan -> plan.asOf(Instant.EPOCH)));
        assertFails(NotFound.class, "nmae", () -> read(plan -> plan.where("nmae = 'a'")));
        assertFails(NotFound.class, "nmae", () -> read(plan -> plan.addDictionaryColumn("nmae")));
        assertFails(
                InvalidArgument.class,
                "ref",
                () -> read(plan -> plan.ref("main").snapshotId(1)));
        assertFails(InvalidArgument.class, "0", () -> read(plan -> plan.splitSize(0)));
        assertFails(InvalidArgument.class, "not a string", () -> read(plan -> plan.addSortKey("count", "de", "key")));
        assertFails(
                InvalidArgument.class, "not a top-level string", () -> read(plan -> plan.addDictionaryColumn("count")));
    }
}

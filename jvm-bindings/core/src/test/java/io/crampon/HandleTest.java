package io.crampon;

import static io.crampon.Rows.assertFails;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

class HandleTest extends ScanFixture {
    private final ExecutorService other = Executors.newSingleThreadExecutor();

    @AfterAll
    void stopThread() {
        other.shutdown();
    }

    private CompletableFuture<Void> elsewhere(Runnable work) {
        return CompletableFuture.runAsync(work, other);
    }

    @Test
    void closingTwiceDoesNothingAndUseAfterCloseThrows() throws Exception {
        IcebergTable ours = IcebergTable.at(table.location()).open();
        Plan plan = ours.newPlan().build();
        SplitReader reader = scan.open(split);
        Batch batch = reader.next();
        Column name = batch.column(2);
        name.get(0);
        for (AutoCloseable handle : List.of(context, ours, plan, scan, reader, batch)) {
            handle.close();
            handle.close();
        }
        var closed = CramponException.Closed.class;
        assertFails(closed, "context", () -> context.metric("bytes-read"));
        assertFails(closed, "context", () -> Scan.create(context, description));
        assertFails(closed, "table", () -> ours.newPlan().build());
        assertFails(closed, "plan", plan::nextSplit);
        assertFails(closed, "scan", () -> scan.open(split));
        assertFails(closed, "reader", reader::next);
        assertFails(closed, "batch", () -> name.getString(0));
        assertFails(closed, "batch", () -> batch.column(0).isNull(0));
        assertFails(closed, "batch", () -> batch.column(0).copyLongs(0, new long[1], 0, 1));
        assertEquals(0, storage.openFiles.get());
    }

    @Test
    void readersAndBatchesOutliveWhatMadeThem() throws IOException {
        SplitReader reader = scan.open(split);
        closeScan();
        try (Batch batch = reader.next()) {
            reader.close();
            Rows.assertSame(table.expected().subList(0, batch.rowCount()), Rows.of(batch));
        }
    }

    @Test
    void closingAReaderCancelsItsCall() {
        SplitReader reader = scan.open(split);
        storage.hook = () -> {
            elsewhere(reader::close).join();
            assertEquals(1, storage.openFiles.get(), "the call still has its file");
        };
        assertThrows(CramponException.Cancelled.class, reader::next);
        assertEquals(0, storage.openFiles.get());
        assertEquals(0, context.metric("memory-used"));
    }

    @Test
    void closingAScanCancelsAnOpen() {
        storage.hook = () -> elsewhere(scan::close).join();
        assertThrows(CramponException.Cancelled.class, () -> scan.open(split));
        assertEquals(0, storage.openFiles.get());
    }

    @Test
    void aSecondCallOnAReaderIsRefused() {
        try (SplitReader reader = scan.open(split)) {
            AtomicInteger refusals = new AtomicInteger();
            storage.hook = () -> {
                assertFails(CramponException.InvalidArgument.class, "in use", reader::next);
                refusals.incrementAndGet();
            };
            reader.next().close();
            assertTrue(refusals.get() > 0);
        }
    }

    @Test
    void closeRacesWithNextAndWithReads() throws IOException {
        List<List<Object>> expected = table.expected();
        for (int round = 0; round < 200; round++) {
            SplitReader reader = scan.open(split);
            Batch batch = reader.next();
            CompletableFuture<Void> reading = elsewhere(() -> {
                try {
                    Rows.assertSame(expected.subList(0, batch.rowCount()), Rows.of(batch));
                    for (Batch next; (next = reader.next()) != null; ) {
                        next.close();
                    }
                } catch (CramponException.Closed | CramponException.Cancelled stopped) {
                    assertNull(stopped.getCause());
                }
            });
            for (int spin = 0; spin < round * 100; spin++) {
                Thread.onSpinWait();
            }
            batch.close();
            reader.close();
            reading.join();
        }
        assertEquals(0, storage.openFiles.get());
        assertEquals(0, context.metric("memory-used"));
    }

    @Test
    void aBatchIsFreedWhenItsLastReaderHasClosedIt() {
        AtomicInteger frees = new AtomicInteger();
        BatchMemory memory = new BatchMemory(new NativeHandle("batch", 1, address -> frees.incrementAndGet()));
        memory.enter();
        elsewhere(memory::enter).join();
        memory.close();
        assertEquals(0, frees.get());
        elsewhere(() -> assertThrows(CramponException.Closed.class, memory::enter))
                .join();
        elsewhere(memory::close).join();
        assertEquals(1, frees.get());
    }

    @Test
    void aLeakedReaderIsCleaned() throws InterruptedException {
        SplitReader[] leaked = {scan.open(split)};
        assertEquals(1, storage.openFiles.get());
        leaked[0].next();
        leaked[0] = null;
        // The class's timeout fails this test if the reader is never cleaned.
        while (storage.openFiles.get() > 0 || context.metric("memory-used") > 0) {
            System.gc();
            Thread.sleep(10);
        }
    }
}

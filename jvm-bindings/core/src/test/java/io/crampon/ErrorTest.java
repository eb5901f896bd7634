package io.crampon;

import static io.crampon.Rows.assertFails;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.crampon.CramponException.Corrupt;
import io.crampon.CramponException.InvalidArgument;
import io.crampon.CramponException.Io;
import io.crampon.CramponException.NotFound;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ErrorTest extends ScanFixture {
    private static SplitDescription.Builder parquet(Object path) {
        return SplitDescription.builder(path.toString(), FileFormat.PARQUET, -1);
    }

    @Test
    void missingTruncatedAndWrongFilesAreNamed(@TempDir Path folder) throws IOException {
        byte[] whole = Files.readAllBytes(Path.of(file.location()));
        Path truncated = Files.write(folder.resolve("truncated"), Arrays.copyOf(whole, whole.length / 2));
        Path wrong = Files.writeString(folder.resolve("wrong.json"), "id,name\n1,this is not what it should be\n");
        try (Scan local = Scan.create(context, description)) {
            for (Path bad :
                    List.of(folder.resolve("missing"), truncated, wrong, Files.createFile(folder.resolve("0")))) {
                Class<? extends CramponException> kind = Files.exists(bad) ? Corrupt.class : NotFound.class;
                String path = bad.toString();
                List<SplitDescription.Builder> splits = List.of(
                        parquet(path),
                        parquet(file.location()).addPositionDeletes(path, FileFormat.PARQUET, -1),
                        parquet(file.location()).addEqualityDeletes(path, FileFormat.PARQUET, -1, 1),
                        parquet(file.location()).addDeletionVector(path, -1, 4, 30));
                for (SplitDescription.Builder broken : splits) {
                    assertFails(kind, path, () -> local.open(broken.build()));
                    assertFails(kind, path, () -> scan.open(broken.build()));
                }
            }
        }
        assertFails(NotFound.class, folder.toString(), IcebergTable.at(folder.toString())::open);
        assertFails(Corrupt.class, wrong.toString(), IcebergTable.at(wrong.toString())::open);
        assertEquals(0, storage.openFiles.get());
    }

    @Test
    void anExceptionFromAnyCallbackArrivesAsTheCause() {
        AtomicInteger calls = new AtomicInteger();
        Runnable planAndRead = () -> {
            try (IcebergTable ours =
                    IcebergTable.at(table.location()).storage(storage).open()) {
                Rows.of(ours.newPlan(), storage);
            }
        };
        storage.hook = calls::incrementAndGet;
        planAndRead.run();
        assertTrue(calls.get() > 20);
        for (int call = 1; call <= calls.get(); call++) {
            AtomicInteger left = new AtomicInteger(call);
            IOException cause = new IOException("the disk is on fire");
            storage.hook = () -> {
                if (left.decrementAndGet() == 0) {
                    throw cause;
                }
            };
            Io failure = assertFails(Io.class, "the disk is on fire", planAndRead::run);
            assertSame(cause, failure.getCause(), failure.getMessage());
            assertTrue(failure.getMessage().contains(table.location()), failure.getMessage());
            assertEquals(0, storage.openFiles.get());
        }
    }

    @Test
    void aFailedReaderOrPlanNeverLooksFinished() {
        try (SplitReader reader = scan.open(split);
                IcebergTable ours =
                        IcebergTable.at(table.location()).storage(storage).open();
                Plan plan = ours.newPlan().build()) {
            Error cause = new StackOverflowError();
            storage.hook = () -> {
                throw cause;
            };
            assertSame(cause, assertThrows(Io.class, reader::next).getCause());
            assertSame(cause, assertThrows(Io.class, plan::nextSplit).getCause());
            storage.hook = () -> {};
            assertFails(Io.class, "earlier call", reader::next);
            assertFails(Io.class, "earlier call", plan::nextSplit);
        }
    }

    @Test
    void aStorageThatReturnsNull() {
        try (Scan broken = Scan.create(context, (path, lengthHint) -> null, description)) {
            assertFails(Io.class, "Storage.open returned null", () -> broken.open(split));
        }
    }

    @Test
    void theMemoryLimitHolds() {
        try (Context small = Context.builder().memoryLimit(1000).build();
                Scan limited = Scan.create(small, description)) {
            assertFails(CramponException.MemoryLimit.class, "1000", () -> Rows.of(limited, split));
            assertEquals(0, small.metric("memory-used"));
        }
    }

    @Test
    void badDescriptionsAndOptions() {
        assertFails(InvalidArgument.class, "scan description", () -> Scan.create(context, new ScanDescription("{")));
        SplitDescription newer = new SplitDescription(split.json().replace("\"deletes\"", "\"erasures\""));
        assertFails(InvalidArgument.class, "erasures", () -> scan.open(newer));
        SplitDescription future = new SplitDescription("{\"version\":99}");
        assertFails(CramponException.Unsupported.class, "99", () -> scan.open(future));
        assertFails(InvalidArgument.class, "rows-deleted", () -> context.metric("rows"));
        assertFails(InvalidArgument.class, "negative", () -> Context.builder().memoryLimit(-1));
        try (IcebergTable ours = IcebergTable.at(table.location()).open()) {
            assertFails(NotFound.class, "42", ours.newPlan().snapshotId(42)::build);
            assertFails(NotFound.class, "nmae", ours.newPlan().select("nmae")::build);
        }
    }

    @Test
    void nullArgumentsAreNamed() {
        var missing = NullPointerException.class;
        assertFails(missing, "context", () -> Scan.create(null, description));
        assertFails(missing, "storage", () -> Scan.create(context, null, description));
        assertFails(missing, "description", () -> Scan.create(context, null));
        assertFails(missing, "split", () -> scan.open(null));
        assertFails(missing, "name", () -> context.metric(null));
        assertFails(missing, "location", () -> IcebergTable.at(null));
        assertFails(missing, "to", () -> IcebergTable.at("table").relocate("from", null));
        assertFails(missing, "schema", () -> ScanDescription.builder(null));
        assertFails(missing, "json", () -> new SplitDescription(null));
        assertFails(missing, "path", () -> SplitDescription.builder(null, FileFormat.PARQUET, 0));
        assertFails(missing, "format", () -> SplitDescription.builder("path", null, 0));
    }
}

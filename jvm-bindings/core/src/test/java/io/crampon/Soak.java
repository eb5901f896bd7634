package io.crampon;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;

/** Scans on eight threads, and prints the resident kilobytes after each tenth of them. */
final class Soak {
    private static final int THREADS = 8;

    private final Context shared = Context.create();
    private final ScanDescription description;
    private final SplitDescription split;
    private final long rows;

    private Soak(String[] arguments) {
        description = new ScanDescription(arguments[0]);
        split = new SplitDescription(arguments[1]);
        rows = Long.parseLong(arguments[2]);
    }

    /** Takes the JSON of a scan and a split, the split's number of rows, and the number of scans. */
    public static void main(String[] arguments) throws Exception {
        Soak soak = new Soak(arguments);
        ExecutorService threads = Executors.newFixedThreadPool(THREADS);
        try {
            for (int tenth = 0; tenth < 10; tenth++) {
                AtomicInteger left = new AtomicInteger(Integer.parseInt(arguments[3]) / 10);
                Callable<Void> scans = () -> {
                    for (int number; (number = left.decrementAndGet()) >= 0; ) {
                        soak.scan(number);
                    }
                    return null;
                };
                for (var done : threads.invokeAll(Collections.nCopies(THREADS, scans))) {
                    done.get();
                }
                System.out.println(residentKilobytes());
            }
        } finally {
            threads.shutdown();
        }
    }

    /** Half run to the end, each with its own context. The others share one, and are abandoned or fail. */
    private void scan(int number) {
        if (number % 2 == 0) {
            require(new Workload().applyAsLong(description.json(), split.json()) == rows, "the rows are wrong");
            return;
        }
        TestStorage storage = new TestStorage();
        storage.hook = () -> {
            if (number % 4 == 1 && ThreadLocalRandom.current().nextInt(4) == 0) {
                throw new IOException("injected");
            }
        };
        try (Scan scan = Scan.create(shared, storage, description);
                SplitReader reader = scan.open(split)) {
            reader.next().close();
        } catch (CramponException.Io failure) {
            require(failure.getCause().getMessage().equals("injected"), failure.getMessage());
        }
        require(storage.openFiles.get() == 0, "a file was left open");
    }

    private static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new AssertionError(otherwise);
        }
    }

    private static String residentKilobytes() throws IOException {
        return Files.readAllLines(Path.of("/proc/self/status")).stream()
                .filter(line -> line.startsWith("RssAnon:"))
                .findFirst()
                .orElseThrow()
                .replaceAll("\\D", "");
    }
}

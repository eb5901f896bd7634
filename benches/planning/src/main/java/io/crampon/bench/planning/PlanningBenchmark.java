package io.crampon.bench.planning;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import io.crampon.IcebergTable;
import io.crampon.Plan;
import io.crampon.SplitDescription;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;

/** Times planning against Iceberg's {@code planFiles}. {@code docs/scan-benchmarks.md} describes the method. */
public final class PlanningBenchmark {
    private static final int FILES = 50_000;
    private static final int WARM_UP_RUNS = 3;
    private static final int RUNS = 5;
    private static final ObjectMapper JSON = new ObjectMapper();

    private record Query(String name, String sql, Expression expression) {}

    private PlanningBenchmark() {}

    /** Takes an empty folder for the tables, and a file of results to add to. */
    public static void main(String[] arguments) throws IOException {
        // Iceberg then plans on the caller's thread, as Crampon does.
        System.setProperty("iceberg.scan.plan-in-worker-pool", "false");
        Path folder = Path.of(arguments[0]).toAbsolutePath();
        Path output = Path.of(arguments[1]);
        var results = Files.exists(output) ? (ArrayNode) JSON.readTree(output.toFile()) : JSON.createArrayNode();
        var everything = new Query("no filter", "TRUE", Expressions.alwaysTrue());
        long key = FILES / 10 * Orders.KEYS_PER_FILE;
        var tenth = new Query("filter on statistics", "id < " + key, Expressions.lessThan("id", key));

        System.out.printf("%-42s%8s%12s%12s%9s%n", "variant", "files", "iceberg ms", "crampon ms", "speedup");
        String vectors = new Orders(folder.resolve("vectors"), 3).growTo(FILES);
        measure("deletion vectors", vectors, FILES, everything, results);
        var orders = new Orders(folder.resolve("positions"), 2);
        for (int files : new int[] {FILES / 5, FILES / 2, FILES, FILES * 2}) {
            String table = orders.growTo(files);
            for (Query query : files == FILES ? List.of(everything, tenth) : List.of(everything)) {
                measure("position deletes", table, files, query, results);
            }
        }
        JSON.writerWithDefaultPrettyPrinter().writeValue(output.toFile(), results);
    }

    private static void measure(String deletes, String table, int files, Query query, ArrayNode results)
            throws IOException {
        int tasks = compare(table, query);
        double[] theirs = new double[RUNS];
        double[] ours = new double[RUNS];
        for (int run = -WARM_UP_RUNS; run < RUNS; run++) {
            theirs[Math.max(run, 0)] = time(tasks, () -> iceberg(table, query, task -> {}));
            ours[Math.max(run, 0)] = time(tasks, () -> crampon(table, query, split -> {}));
        }
        String variant = deletes + ", " + query.name();
        double speedup = median(theirs) / median(ours);
        System.out.printf("%-42s%8d%12.0f%12.0f%9.2f%n", variant, files, median(theirs), median(ours), speedup);
        results.addObject()
                .put("case", files == FILES ? "planning" : "planning-growth")
                .put("variant", variant)
                .put("data_files", files)
                .put("delete_files", files)
                .put("splits", tasks)
                .put("baseline_ms", median(theirs))
                .put("crampon_ms", median(ours))
                .put("speedup", speedup);
    }

    /** Checks that both plans give the same deletes to the same data files, and returns how many those are. */
    private static int compare(String table, Query query) throws IOException {
        Map<String, List<String>> expected = new HashMap<>();
        iceberg(table, query, task -> {
            var deletes = task.deletes().stream().map(DeleteFile::location);
            expected.put(task.file().location(), deletes.sorted().toList());
        });
        List<SplitDescription> splits = new ArrayList<>();
        crampon(table, query, splits::add);
        Map<String, List<String>> actual = new HashMap<>();
        for (SplitDescription split : splits) {
            JsonNode json = JSON.readTree(split.json());
            var deletes = json.path("deletes").findValuesAsText("path").stream();
            actual.put(json.get("path").asText(), deletes.sorted().toList());
        }
        if (expected.isEmpty() || !actual.equals(expected)) {
            throw new IllegalStateException("the plans of " + table + " differ, with " + query.name());
        }
        return expected.size();
    }

    private static int iceberg(String metadataFile, Query query, Consumer<FileScanTask> take) throws IOException {
        var table = new BaseTable(new StaticTableOperations(metadataFile, LocalOperations.IO), "orders");
        int count = 0;
        try (var tasks = table.newScan().filter(query.expression()).planFiles()) {
            for (FileScanTask task : tasks) {
                take.accept(task);
                count++;
            }
        }
        return count;
    }

    private static int crampon(String metadataFile, Query query, Consumer<SplitDescription> take) {
        int count = 0;
        try (IcebergTable table = IcebergTable.at(metadataFile).open();
                Plan plan = table.newPlan().where(query.sql()).build()) {
            for (SplitDescription split = plan.nextSplit(); split != null; split = plan.nextSplit()) {
                take.accept(split);
                count++;
            }
        }
        return count;
    }

    private interface Planner {
        int countTasks() throws IOException;
    }

    private static double time(int expectedTasks, Planner planner) throws IOException {
        long start = System.nanoTime();
        int tasks = planner.countTasks();
        double milliseconds = (System.nanoTime() - start) / 1e6;
        if (tasks != expectedTasks) {
            throw new IllegalStateException("planned " + tasks + " files, not " + expectedTasks);
        }
        return milliseconds;
    }

    private static double median(double[] times) {
        return Arrays.stream(times).sorted().toArray()[times.length / 2];
    }
}

package io.crampon.bench.workers;

import io.crampon.bench.workers.Data.Deletes;
import io.crampon.workertest.Client;
import io.crampon.workertest.Engine;
import io.crampon.workertest.Server;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** Prints a line of JSON for each query on each engine. Arguments: an empty folder; optionally a pattern of cases. */
public final class WorkersBenchmark {
    private static final int WARM_UPS = 4;
    private static final int ROUNDS = 7;
    private static final List<Case> CASES = List.of(
            new Case("plain", "plain"),
            new Case("position", "position"),
            new Case("equality", "equality"),
            new Case("orc-plain", "orc_plain"),
            new Case("orc-position", "orc_position"),
            new Case("pushed-filter", "plain WHERE part = 77"),
            new Case("opaque-filter", "plain WHERE part % 100000 = 77"));

    private record Case(String name, String source) {}

    private WorkersBenchmark() {}

    public static void main(String[] arguments) throws IOException {
        Path folder = Path.of(arguments[0]).toAbsolutePath();
        Data parquet = new Data(folder, "parquet");
        Data orc = new Data(folder, "orc");
        String pattern = arguments.length > 1 ? arguments[1] : ".*";
        for (Engine engine : Engine.values()) {
            List<Case> cases = CASES.stream()
                    .filter(each -> (engine + "-" + each.name).matches(pattern))
                    .toList();
            if (cases.isEmpty()) {
                continue;
            }
            try (Server server = new Server(
                    engine,
                    folder.resolve(engine.toString()),
                    "-Xms6g",
                    "-Xmx6g",
                    "-XX:+UseG1GC",
                    "-XX:+AlwaysPreTouch",
                    "-XX:G1HeapRegionSize=32M")) {
                parquet.createTable(server, "plain", Deletes.NONE);
                parquet.createTable(server, "position", Deletes.POSITION);
                parquet.createTable(server, "equality", Deletes.EQUALITY);
                orc.createTable(server, "orc_plain", Deletes.NONE);
                orc.createTable(server, "orc_position", Deletes.POSITION);
                cases.forEach(each -> race(server, each.name, each.source));
            }
        }
    }

    /** The catalogs take turns, so that a machine whose speed drifts treats them alike. */
    private static void race(Server server, String name, String source) {
        String sql = "SELECT " + Data.SUMS + " FROM " + source;
        List<String> catalogs = List.of(Server.STOCK, Server.CRAMPON);
        Client client = server.client.withAllSplits();
        double[][] times = new double[2][ROUNDS];
        Client.Result[] results = new Client.Result[2];
        for (int round = -WARM_UPS; round < ROUNDS; round++) {
            for (int side : new int[] {round & 1, ~round & 1}) {
                long start = System.nanoTime();
                results[side] = client.run(catalogs.get(side), sql);
                times[side][Math.max(round, 0)] = (System.nanoTime() - start) / 1e6;
            }
            if (!results[0].rows().equals(results[1].rows())) {
                throw new IllegalStateException("the catalogs disagree: " + Arrays.toString(results));
            }
        }
        double stock = median(times[0]);
        double crampon = median(times[1]);
        System.out.printf(
                Locale.ROOT,
                "{\"case\": \"%s-%s\", \"speedup\": %.2f, \"stock_ms\": %.0f, \"crampon_ms\": %.0f,"
                        + " \"native_splits\": %d}%n",
                server.engine,
                name,
                stock / crampon,
                stock,
                crampon,
                server.client.metric(results[1], "cramponNativeSplits"));
    }

    private static double median(double[] times) {
        return Arrays.stream(times).sorted().toArray()[times.length / 2];
    }
}

package io.crampon.workertest;

import static io.crampon.workertest.Server.CRAMPON;
import static io.crampon.workertest.Server.STOCK;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** One server for a test class, with a table of every type in each format. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class ServerCase {
    static final String NATIVE_SPLITS = "cramponNativeSplits";
    static final String FALLBACK_SPLITS = "cramponFallbackSplits";

    Server server;
    Client client;

    abstract Engine engine();

    @BeforeAll
    void start(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder) throws IOException {
        server = new Server(engine(), folder, "-Xmx2g", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");
        client = server.client.withAllSplits();
        for (String format : List.of("parquet", "orc")) {
            new EveryType().create(server, format, format);
        }
    }

    @AfterAll
    void stop() throws IOException {
        server.close();
    }

    void execute(String... statements) {
        for (String statement : statements) {
            client.run(CRAMPON, statement);
        }
    }

    /** The stock catalog gives the same rows, of which there are some, and Crampon read every split. */
    Client.Result assertSame(String sql, String... session) {
        Client.Result result = assertSameRows(sql, session);
        assertTrue(client.metric(result, NATIVE_SPLITS) > 0, () -> sql + " " + reasons());
        assertEquals(0, client.metric(result, FALLBACK_SPLITS), () -> sql + " " + reasons());
        return result;
    }

    void assertFallsBack(String reason, String sql, String... session) {
        Client.Result result = assertSameRows(sql, session);
        assertEquals(0, client.metric(result, NATIVE_SPLITS), sql);
        assertTrue(client.metric(result, FALLBACK_SPLITS) > 0, sql);
        assertTrue(reasons().contains(reason), this::reasons);
    }

    Client.Result assertSameRows(String sql, String... session) {
        List<String> expected = client.run(STOCK, sql, session).sorted();
        Client.Result result = client.run(CRAMPON, sql, session);
        List<String> actual = result.sorted();
        assertFalse(expected.isEmpty(), sql);
        for (int row = 0; row < Math.min(expected.size(), actual.size()); row++) {
            assertEquals(expected.get(row), actual.get(row), sql);
        }
        assertEquals(expected.size(), actual.size(), sql);
        return result;
    }

    void assertRows(String sql, String... rows) {
        assertEquals(List.of(rows), client.run(CRAMPON, sql).rows(), sql);
    }

    long gauge(String catalog, String name) {
        String sql = "SELECT value FROM system.crampon_scans WHERE name = '" + name + "'";
        return Long.parseLong(client.run(catalog, sql).rows().get(0).replaceAll("\\D", ""));
    }

    private String reasons() {
        return client.run(CRAMPON, "SELECT name FROM system.crampon_scans")
                .rows()
                .toString();
    }
}

package io.crampon;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class SoakTest extends ScanFixture {
    private static final long MOST_GROWTH_KILOBYTES = 8 << 10;

    /** In a JVM whose heap is all resident from the start, and whose compiler needs little, so growth is native. */
    @Test
    @Timeout(3600)
    void nativeMemoryStaysFlat() throws Exception {
        Process soak = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xms64m",
                        "-Xmx64m",
                        "-XX:+AlwaysPreTouch",
                        "-XX:+UseSerialGC",
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        "target/classes:target/test-classes",
                        Soak.class.getName(),
                        description.json(),
                        split.json(),
                        String.valueOf(table.expected().size()),
                        System.getProperty("crampon.scans", "2000"))
                .redirectErrorStream(true)
                .start();
        String output = new String(soak.getInputStream().readAllBytes());
        assertEquals(0, soak.waitFor(), output);
        long[] kilobytes = output.lines().mapToLong(Long::parseLong).toArray();
        System.out.println("Resident kilobytes after each tenth of the scans: " + Arrays.toString(kilobytes));
        assertTrue(kilobytes[9] - kilobytes[1] < MOST_GROWTH_KILOBYTES, Arrays.toString(kilobytes));
    }
}

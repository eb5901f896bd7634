package io.crampon;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Fails any test during which {@code -Xcheck:jni} printed a warning. JUnit finds it as a service. */
public final class JniWarnings implements AfterEachCallback {
    private static int linesSeen;

    /** The warnings that the JVM has logged since the last call. */
    static synchronized List<String> drain() throws IOException {
        assertTrue(ManagementFactory.getRuntimeMXBean().getInputArguments().contains("-Xcheck:jni"));
        List<String> lines = Files.readAllLines(Path.of("target/jvm.log"), StandardCharsets.ISO_8859_1);
        List<String> fresh = lines.subList(linesSeen, lines.size());
        linesSeen = lines.size();
        return fresh.stream()
                .filter(line -> line.matches("(?i).*warning.*(JNI|native method).*"))
                // Arrow Java's own library does this when it loads. Crampon's names have no such form.
                .filter(line -> !line.contains("FindClass received a bad class descriptor"))
                .toList();
    }

    @Override
    public void afterEach(ExtensionContext context) throws IOException {
        assertEquals(List.of(), drain(), "-Xcheck:jni warned; target/jvm.log has the stack");
    }
}

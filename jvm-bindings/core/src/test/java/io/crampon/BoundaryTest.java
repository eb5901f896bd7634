package io.crampon;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Runs the faults in {@code native/ffi/examples/faults.rs}, which shares libcrampon's boundary code. */
class BoundaryTest {
    private static native int panic(String message);

    private static native void skipExceptionCheck();

    @BeforeAll
    static void loadFaults() {
        System.load(Path.of(System.getProperty("crampon.test.native"), "examples", System.mapLibraryName("faults"))
                .toString());
    }

    @Test
    void aPanicBecomesAnException() {
        var failure = assertThrows(CramponException.Internal.class, () -> panic("row \0 𝄞"));
        assertTrue(failure.getMessage().endsWith("panic: row \0 𝄞"), failure.getMessage());
    }

    @Test
    void misuseOfJniIsNoticed() throws IOException {
        skipExceptionCheck();
        assertEquals(1, JniWarnings.drain().size());
    }
}

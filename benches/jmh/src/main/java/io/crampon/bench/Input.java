package io.crampon.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.crampon.StringBatch;
import java.util.List;
import org.apache.spark.unsafe.types.UTF8String;

/** The same strings, ready in the form that each contestant takes. */
record Input(String[] strings, byte[][] arrays, UTF8String[] spark, StringBatch batch) {
    static Input of(List<String> strings) {
        byte[][] arrays = strings.stream().map(text -> text.getBytes(UTF_8)).toArray(byte[][]::new);
        return new Input(
                // Made afresh, so that they lie together in memory as the arrays do.
                List.of(arrays).stream().map(bytes -> new String(bytes, UTF_8)).toArray(String[]::new),
                arrays,
                List.of(arrays).stream().map(UTF8String::fromBytes).toArray(UTF8String[]::new),
                StringBatch.of(strings));
    }

    static void agree(boolean agreed, String what, Object subject) {
        if (!agreed) {
            throw new IllegalStateException("the contestants disagree on " + what + ": " + subject);
        }
    }
}

package io.crampon;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The outcome of running {@code crampon}. */
public record Command(int status, String output) {
    public static Command run(String input, String... arguments) {
        List<String> words = new ArrayList<>(List.of(arguments));
        words.add(
                0, Path.of(System.getProperty("crampon.test.native"), "crampon").toString());
        try {
            Process process =
                    new ProcessBuilder(words).redirectErrorStream(true).start();
            try (var stream = process.getOutputStream()) {
                stream.write(input.getBytes(UTF_8));
            }
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            return new Command(process.onExit().join().exitValue(), output);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    public static String succeed(String input, String... arguments) {
        Command command = run(input, arguments);
        assertEquals(0, command.status, () -> String.join(" ", arguments) + ": " + command.output);
        return command.output;
    }
}

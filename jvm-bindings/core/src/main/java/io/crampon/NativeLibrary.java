package io.crampon;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Locale;

/**
 * Loads libcrampon: from {@code java.library.path} if it is there, or else from a private copy of the one in this jar.
 * The copy is made in the folder that the system property {@code crampon.tmpdir} names, or in {@code java.io.tmpdir}.
 */
public final class NativeLibrary {
    private static final String VERSION = "0.1.0";
    private static final String NAME = "crampon";

    private static volatile boolean loaded;
    private static boolean linked;

    private NativeLibrary() {}

    /**
     * Loads the library unless it is loaded already. Every entry point does so itself; call this to find out early.
     *
     * @throws CramponException.LibraryUnavailable if it cannot be loaded; a later call tries again
     */
    public static void load() {
        // Not a static initializer, whose failure later callers would see only as a NoClassDefFoundError.
        if (!loaded) {
            loadOnce();
        }
    }

    private static synchronized void loadOnce() {
        if (!linked) {
            link();
            linked = true;
        }
        String found;
        try {
            found = nativeVersion();
        } catch (UnsatisfiedLinkError e) {
            throw new CramponException.LibraryUnavailable("the libcrampon on java.library.path is not Crampon's", e);
        }
        if (!found.equals(VERSION)) {
            throw new CramponException.LibraryUnavailable(
                    "this jar is version " + VERSION + ", but the libcrampon on java.library.path is " + found, null);
        }
        loaded = true;
    }

    private static void link() {
        try {
            System.loadLibrary(NAME);
        } catch (UnsatisfiedLinkError | SecurityException installedFailure) {
            String resource = "/io/crampon/native/" + platform() + "/" + System.mapLibraryName(NAME);
            String folder = System.getProperty("crampon.tmpdir", System.getProperty("java.io.tmpdir"));
            try {
                linkCopy(resource, Path.of(folder));
            } catch (IOException | InvalidPathException | UnsatisfiedLinkError | SecurityException e) {
                var failure = new CramponException.LibraryUnavailable(
                        "cannot load libcrampon. Tried System.loadLibrary (" + installedFailure.getMessage()
                                + "), then a copy of " + resource + " in " + folder + " (" + e
                                + "). Set -Dcrampon.tmpdir to a writable folder that allows execution, or put the"
                                + " library on java.library.path.",
                        e);
                failure.addSuppressed(installedFailure);
                throw failure;
            }
        }
    }

    private static void linkCopy(String resource, Path parent) throws IOException {
        try (InputStream library = NativeLibrary.class.getResourceAsStream(resource)) {
            if (library == null) {
                throw new FileNotFoundException("this jar has no library for " + platform());
            }
            // Only its owner may enter the new folder, and its unique name lets each class loader have a copy.
            Path folder = Files.createTempDirectory(parent, NAME).toAbsolutePath();
            Path copy = folder.resolve(System.mapLibraryName(NAME));
            try {
                Files.copy(library, copy);
                System.load(copy.toString());
            } finally {
                // A loaded library needs no file, and a killed worker then leaves nothing behind.
                copy.toFile().delete();
                folder.toFile().delete();
            }
        }
    }

    private static String platform() {
        String system = System.getProperty("os.name").toLowerCase(Locale.ROOT).split(" ")[0];
        String architecture = System.getProperty("os.arch");
        return system + "-"
                + switch (architecture) {
                    case "x86_64" -> "amd64";
                    case "arm64" -> "aarch64";
                    default -> architecture;
                };
    }

    private static native String nativeVersion();
}

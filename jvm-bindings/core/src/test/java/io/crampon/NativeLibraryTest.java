package io.crampon;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.FileNotFoundException;
import java.lang.reflect.InvocationTargetException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NativeLibraryTest {
    private final Properties original = (Properties) System.getProperties().clone();

    @TempDir
    Path folder;

    /** A class loader like an engine's plugin loader, with its own copy of our classes. */
    private static class PluginLoader extends URLClassLoader {
        PluginLoader() {
            super(
                    new URL[] {
                        NativeLibrary.class
                                .getProtectionDomain()
                                .getCodeSource()
                                .getLocation()
                    },
                    ClassLoader.getPlatformClassLoader());
        }

        void loadCrampon() throws ReflectiveOperationException {
            loadClass(NativeLibrary.class.getName()).getMethod("load").invoke(null);
        }

        Throwable failure() {
            Throwable failure = assertThrows(InvocationTargetException.class, this::loadCrampon)
                    .getCause();
            assertEquals("LibraryUnavailable", failure.getClass().getSimpleName());
            return failure;
        }
    }

    @AfterEach
    void restoreProperties() {
        System.setProperties(original);
    }

    @Test
    void eachClassLoaderGetsACopyAndLeavesNoFile() throws Exception {
        System.setProperty("crampon.tmpdir", folder.toString());
        try (var first = new PluginLoader();
                var second = new PluginLoader()) {
            first.loadCrampon();
            second.loadCrampon();
            long copies = Files.readAllLines(Path.of("/proc/self/maps")).stream()
                    .filter(line -> line.contains(folder.toString()))
                    .map(line -> line.substring(line.indexOf('/')))
                    .distinct()
                    .count();
            assertEquals(2, copies);
        }
        assertEquals(List.of(), List.of(folder.toFile().list()));
    }

    @Test
    void anInstalledLibraryComesFirst() throws Exception {
        Path built = Path.of(System.getProperty("crampon.test.native"), System.mapLibraryName("crampon"));
        Path installed = Files.copy(built, folder.resolve(built.getFileName()));
        try (var loader = new PluginLoader() {
            @Override
            protected String findLibrary(String name) {
                return installed.toString();
            }
        }) {
            loader.loadCrampon();
            assertTrue(Files.readString(Path.of("/proc/self/maps")).contains(installed.toString()));
        }
    }

    @Test
    void aFailureSaysWhatWasTriedAndCanBeRetried() throws Exception {
        Path missing = folder.resolve("missing");
        System.setProperty("crampon.tmpdir", missing.toString());
        try (var loader = new PluginLoader()) {
            Throwable failure = loader.failure();
            assertTrue(failure.getMessage().contains("java.library.path"), failure.getMessage());
            assertTrue(failure.getMessage().contains(missing.toString()), failure.getMessage());
            assertInstanceOf(NoSuchFileException.class, failure.getCause());
            assertInstanceOf(UnsatisfiedLinkError.class, failure.getSuppressed()[0]);
            Files.createDirectory(missing);
            loader.loadCrampon();
        }
    }

    @Test
    void anUnknownPlatformIsNamed() throws Exception {
        System.setProperty("os.arch", "vax");
        try (var loader = new PluginLoader()) {
            Throwable failure = loader.failure();
            assertTrue(failure.getMessage().contains("no library for linux-vax"), failure.getMessage());
            assertInstanceOf(FileNotFoundException.class, failure.getCause());
        }
    }
}

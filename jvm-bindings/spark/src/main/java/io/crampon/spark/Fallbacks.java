package io.crampon.spark;

import io.crampon.CramponException;
import io.crampon.NativeLibrary;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Why work in this JVM was left to stock Spark. Each reason is logged once. */
public final class Fallbacks {
    private static final Logger LOG = LoggerFactory.getLogger(Fallbacks.class);

    /** A reason can name a table or a file, and a driver can run for months. */
    private static final int MOST_KEPT = 200;

    private static final Set<String> REASONS = new LinkedHashSet<>();

    private Fallbacks() {}

    public static synchronized void record(String reason) {
        if (REASONS.add(reason)) {
            LOG.warn("Crampon leaves this to Spark: {}", reason);
        }
        if (REASONS.size() > MOST_KEPT) {
            REASONS.remove(REASONS.iterator().next());
        }
    }

    /** The latest reasons, oldest first. */
    public static synchronized List<String> reasons() {
        return List.copyOf(REASONS);
    }

    /** Whether the native library is there. Only the first call tries to load it. */
    public static boolean hasLibrary() {
        return Library.LOADED;
    }

    private static final class Library {
        static final boolean LOADED = load();

        private static boolean load() {
            try {
                NativeLibrary.load();
                return true;
            } catch (CramponException.LibraryUnavailable e) {
                record("everything: " + e.getMessage());
                return false;
            }
        }
    }
}

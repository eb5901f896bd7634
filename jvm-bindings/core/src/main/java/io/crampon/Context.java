package io.crampon;

import java.util.Objects;

/**
 * A memory budget, metrics, and a cache of parsed deletes that scans share. Thread-safe.
 *
 * <p>Deletes are cached by path, so within one context a path must always name the same content.
 */
public final class Context implements AutoCloseable {
    final NativeHandle handle;

    private Context(String options) {
        NativeLibrary.load();
        handle = new NativeHandle("context", nativeNew(options), Context::nativeFree);
    }

    /** Creates a context with no memory limit and the default cache size. */
    public static Context create() {
        return builder().build();
    }

    public static Builder builder() {
        return new Builder();
    }

    /** Reads a metric, such as {@code rows-deleted} or {@code memory-used}. The error for an unknown name lists all. */
    public long metric(String name) {
        Objects.requireNonNull(name, "name");
        return handle.use(context -> nativeMetric(context, name));
    }

    /** Scans that were made with this context keep working. */
    @Override
    public void close() {
        handle.close();
    }

    /** The limits of a context. */
    public static final class Builder {
        private final JsonObject options = new JsonObject();

        private Builder() {}

        /** The most bytes that open readers and cached deletes may hold together. */
        public Builder memoryLimit(long bytes) {
            return setBytes("memory-limit", bytes);
        }

        /** The most bytes of parsed deletes to keep for later splits. */
        public Builder deleteCacheBytes(long bytes) {
            return setBytes("delete-cache-bytes", bytes);
        }

        public Context build() {
            return new Context(options.toString());
        }

        private Builder setBytes(String name, long bytes) {
            if (bytes < 0) {
                throw new CramponException.InvalidArgument(name + " is negative: " + bytes, null);
            }
            options.set(name, bytes);
            return this;
        }
    }

    private static native long nativeNew(String options);

    private static native long nativeMetric(long context, String name);

    private static native void nativeFree(long context);
}

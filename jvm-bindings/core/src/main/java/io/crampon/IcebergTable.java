package io.crampon;

import java.util.Objects;

/** One version of an Iceberg table's metadata, for hosts with no planner of their own. Immutable and thread-safe. */
public final class IcebergTable implements AutoCloseable {
    private final NativeHandle handle;

    private IcebergTable(StorageBridge storage, String location, String options) {
        NativeLibrary.load();
        handle = new NativeHandle("table", nativeNew(storage, location, options), IcebergTable::nativeFree);
    }

    /** Starts to open the table at {@code location}, which is its folder or a metadata file. */
    public static Builder at(String location) {
        return new Builder(location);
    }

    /** Starts to plan a scan: by default, of every column of the current snapshot. */
    public Plan.Builder newPlan() {
        return new Plan.Builder(handle);
    }

    /** Plans that were made from this table keep working. */
    @Override
    public void close() {
        handle.close();
    }

    /** Where a table's files are. */
    public static final class Builder {
        private final String location;
        private final JsonObject options = new JsonObject();
        private StorageBridge storage;

        private Builder(String location) {
            this.location = Objects.requireNonNull(location, "location");
        }

        /** Reads through {@code storage} instead of local files. A table's folder then needs a version hint. */
        public Builder storage(Storage storage) {
            this.storage = new StorageBridge(storage);
            return this;
        }

        /** Replaces a prefix of the paths that the table records, for a table that has been copied or moved. */
        public Builder relocate(String from, String to) {
            options.addRelocation(from, to);
            return this;
        }

        public IcebergTable open() {
            return new IcebergTable(storage, location, options.toString());
        }
    }

    private static native long nativeNew(StorageBridge storage, String location, String options);

    private static native void nativeFree(long table);
}

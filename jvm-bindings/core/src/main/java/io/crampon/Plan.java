package io.crampon;

import java.util.Objects;

/** The description of a scan and those of its splits. Manifests are read as the splits are taken. */
public final class Plan implements AutoCloseable {
    private final NativeHandle handle;

    private Plan(long plan) {
        handle = new NativeHandle("plan", plan, Plan::nativeFree);
    }

    public ScanDescription scan() {
        return new ScanDescription(handle.use(Plan::nativeScan));
    }

    /** The next split, or null at the end. Threads may share a plan. Once planning has failed, every call fails. */
    public synchronized SplitDescription nextSplit() {
        String split = handle.use(Plan::nativeNextSplit);
        return split == null ? null : new SplitDescription(split);
    }

    @Override
    public void close() {
        handle.close();
    }

    /** What to read of a table. */
    public static final class Builder {
        private final NativeHandle table;
        private final JsonObject options = new JsonObject();

        Builder(NativeHandle table) {
            this.table = table;
        }

        /** Reads a snapshot, with the schema that it was written under. */
        public Builder snapshotId(long snapshotId) {
            options.set("snapshot-id", snapshotId);
            return this;
        }

        /** Adds column paths to read, such as {@code address.city} or {@code items.element.price}. */
        public Builder select(String... paths) {
            for (String path : Objects.requireNonNull(paths, "paths")) {
                options.add("select", JsonObject.quote(Objects.requireNonNull(path, "path")));
            }
            return this;
        }

        /** The most rows in a batch. */
        public Builder batchSize(int rows) {
            options.set("batch-size", rows);
            return this;
        }

        public Plan build() {
            return table.use(address -> new Plan(nativeNew(address, options.toString())));
        }
    }

    private static native long nativeNew(long table, String options);

    private static native String nativeScan(long plan);

    private static native String nativeNextSplit(long plan);

    private static native void nativeFree(long plan);
}

package io.crampon;

import java.util.List;
import java.util.Objects;
import java.util.function.LongConsumer;

/**
 * Writes one task's rows and deletes to new files, for a coordinator to commit. It serves one call at a time. Once a
 * call has failed, it can only be aborted or closed.
 */
public final class TableWriter implements AutoCloseable {
    private final NativeHandle handle;

    private TableWriter(Context context, StorageBridge storage, WriteDescription description) {
        Objects.requireNonNull(context, "context");
        String json = Objects.requireNonNull(description, "description").json();
        long writer = context.handle.use(address -> nativeNew(address, storage, json));
        handle = new NativeHandle("writer", writer, TableWriter::nativeFree);
    }

    /** Prepares to write local files. */
    public static TableWriter create(Context context, WriteDescription description) {
        return new TableWriter(context, null, description);
    }

    /** Prepares to write through the host's storage. */
    public static TableWriter create(Context context, Storage storage, WriteDescription description) {
        return new TableWriter(context, new StorageBridge(storage), description);
    }

    /** Adds the rows of a batch, which may be closed afterwards. Columns are matched by name. */
    public void write(Batch batch) {
        add(batch, false);
    }

    /**
     * Adds rows from the Arrow C Data Interface, as Arrow Java's {@code Data.exportVectorSchemaRoot} fills it. The
     * writer takes the array over, and may keep its buffers until it finishes. The schema stays the caller's. Wrong
     * addresses can crash the JVM.
     */
    public void write(long arrayAddress, long schemaAddress) {
        run(writer -> nativeAddArrow(writer, arrayAddress, schemaAddress, false));
    }

    /** Deletes the rows of earlier commits that have these keys. It needs the table's partition columns as well. */
    public void deleteEqual(Batch keys) {
        add(keys, true);
    }

    /** {@link #deleteEqual(Batch)} for keys that come as in {@link #write(long, long)}. */
    public void deleteEqual(long arrayAddress, long schemaAddress) {
        run(writer -> nativeAddArrow(writer, arrayAddress, schemaAddress, true));
    }

    /**
     * Deletes rows of a split's file by their {@code _pos}, in any order. One commit must send all of a file's
     * positions to one writer.
     */
    public void deletePositions(SplitDescription split, long... positions) {
        String json = Objects.requireNonNull(split, "split").json();
        Objects.requireNonNull(positions, "positions");
        run(writer -> nativeDeletePositions(writer, json, positions));
    }

    /** Completes the files, and describes each in the JSON that Iceberg's {@code ContentFileParser} reads. */
    public List<String> finish() {
        return handle.use(TableWriter::nativeFinish).lines().toList();
    }

    /** Removes every file, also after {@link #finish}. Never call this once they may have been committed. */
    public void abort() {
        run(TableWriter::nativeAbort);
    }

    /** Aborts, unless the writer has finished. */
    @Override
    public void close() {
        handle.close();
    }

    private void add(Batch batch, boolean areKeys) {
        Objects.requireNonNull(batch, "batch").handle.use(rows -> {
            run(writer -> nativeAdd(writer, rows, areKeys));
            return null;
        });
    }

    private void run(LongConsumer call) {
        handle.use(writer -> {
            call.accept(writer);
            return null;
        });
    }

    private static native long nativeNew(long context, StorageBridge storage, String description);

    private static native void nativeAdd(long writer, long batch, boolean areKeys);

    private static native void nativeAddArrow(long writer, long array, long schema, boolean areKeys);

    private static native void nativeDeletePositions(long writer, String split, long[] positions);

    private static native String nativeFinish(long writer);

    private static native void nativeAbort(long writer);

    private static native void nativeFree(long writer);
}

package io.crampon;

import java.nio.ByteBuffer;
import java.util.List;

/** Rows as columns in native memory. It is immutable, outlives its reader, and may be read by several threads. */
public final class Batch implements AutoCloseable {
    private static final long CONSTANT = -1;

    final NativeHandle handle;

    private final BatchMemory memory;
    private final long[] marks;
    private final int rowCount;
    private final List<Column> columns;

    Batch(long address, List<Field> fields, long[] marks) {
        this.marks = marks;
        handle = new NativeHandle("batch", address, Batch::nativeFree);
        int slots = Column.SLOTS * Field.countAll(fields);
        int[] numbers = new int[slots];
        ByteBuffer[] buffers = new ByteBuffer[slots];
        memory = new BatchMemory(handle);
        rowCount = handle.use(batch -> nativeLayout(batch, numbers, buffers));
        columns = new Column.Layout(memory, numbers, buffers).next(fields);
    }

    public int rowCount() {
        return rowCount;
    }

    /** The columns, in the order of {@link Scan#fields}. */
    public List<Column> columns() {
        return columns;
    }

    public Column column(int index) {
        return columns.get(index);
    }

    /** Whether the whole split has one value in this column, because it is a partition value, a default, or absent. */
    public boolean isConstant(int index) {
        return marks[index] == CONSTANT;
    }

    /** If two batches of one reader give the same number for a column, they have the same {@link Column#dictionary}. */
    public long dictionaryId(int index) {
        return marks[index];
    }

    /**
     * Makes later reads throw, and frees the memory. If other threads have read the batch, that happens when each of
     * them has closed it too, or else when it is garbage collected.
     */
    @Override
    public void close() {
        memory.close();
    }

    private static native int nativeLayout(long batch, int[] numbers, ByteBuffer[] buffers);

    private static native void nativeFree(long batch);
}

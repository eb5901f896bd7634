package io.crampon;

import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import java.util.function.LongFunction;
import java.util.function.LongSupplier;

/**
 * A column of UTF-8 strings in off-heap memory, any of which may be null. It is a {@link Buffer} that holds its own
 * strings, or a view of the caller's memory, which must stay valid and unchanged during each call that uses it.
 */
public abstract sealed class StringBatch {
    private StringBatch() {
        NativeLibrary.load();
    }

    /** Copies strings, which may be null. */
    public static StringBatch of(List<String> strings) {
        Buffer buffer = new Buffer();
        for (String string : Objects.requireNonNull(strings, "strings")) {
            if (string == null) {
                buffer.addNull();
            } else {
                buffer.add(string.getBytes(StandardCharsets.UTF_8));
            }
        }
        return buffer;
    }

    /**
     * Views strings that lie end to end.
     *
     * @param offsets the address of {@code count + 1} ints; row {@code i} runs from the one at {@code i} to the next
     * @param bytes the address that the offsets count from, with {@code length} bytes after it
     * @param validity zero, or the address of a bit for each row, lowest first, that is clear for a null
     */
    public static StringBatch view(int count, long offsets, long bytes, long length, long validity) {
        if (count < 0) {
            throw new CramponException.InvalidArgument("count: " + count + " is negative", null);
        }
        checkAddress(offsets, Integer.BYTES, "offsets");
        Scratch.checkMemory(bytes, length, "bytes");
        return new View(() -> nativeBuffers(count, offsets, bytes, length, validity));
    }

    /**
     * Views an Arrow array of strings or binaries: plain, large, view, or a dictionary of those. The arguments are the
     * addresses of the C Data Interface's two structs, which the caller still owns.
     */
    public static StringBatch viewArrow(long array, long schema) {
        checkAddress(array, Long.BYTES, "array");
        checkAddress(schema, Long.BYTES, "schema");
        return new View(() -> nativeArrow(array, schema));
    }

    /** The number of rows. */
    public int size() {
        return use(this, StringBatch::size);
    }

    /** Runs {@code call} with a native handle to the strings, which is valid until it returns. */
    static <T> T use(StringBatch strings, LongFunction<T> call) {
        return Objects.requireNonNull(strings, "strings").use(call);
    }

    static int size(long handle) {
        return nativeSize(handle);
    }

    abstract <T> T use(LongFunction<T> call);

    private static <T> T useAndFree(long handle, LongFunction<T> call) {
        try {
            return call.apply(handle);
        } finally {
            nativeFree(handle);
        }
    }

    private static void checkAddress(long address, int alignment, String name) {
        if (address == 0 || address % alignment != 0) {
            throw new CramponException.InvalidArgument(
                    name + ": the address " + address + " is null or misaligned", null);
        }
    }

    private static final class View extends StringBatch {
        private final LongSupplier open;

        View(LongSupplier open) {
            this.open = open;
        }

        @Override
        <T> T use(LongFunction<T> call) {
            return useAndFree(open.getAsLong(), call);
        }
    }

    /** A batch that copies the strings added to it. Clear and refill one instead of making many. Not thread-safe. */
    public static final class Buffer extends StringBatch {
        private ByteBuffer offsets = allocate(256);
        private ByteBuffer bytes = allocate(1024);
        private ByteBuffer validity = allocate(8);
        private int count;
        private int length;
        private boolean hasNulls;

        /** Makes an empty batch. */
        public Buffer() {}

        public Buffer add(byte[] text) {
            return add(text, 0, Collation.lengthOf(text, "text"));
        }

        public Buffer add(byte[] text, int offset, int textLength) {
            Scratch.checkArray(text, offset, textLength, "text");
            bytes = withRoom(bytes, (long) length + textLength);
            bytes.put(length, text, offset, textLength);
            return endRow(length + textLength, true);
        }

        public Buffer addNull() {
            hasNulls = true;
            return endRow(length, false);
        }

        /** Removes all rows, and keeps the memory. */
        public void clear() {
            count = 0;
            length = 0;
            hasNulls = false;
        }

        @Override
        public int size() {
            return count;
        }

        @Override
        <T> T use(LongFunction<T> call) {
            // Each field is read once, so that even a racing add cannot send native code outside these buffers.
            int rows = count;
            ByteBuffer rowOffsets = offsets;
            ByteBuffer rowBytes = bytes;
            ByteBuffer rowValidity = validity;
            Objects.checkIndex(rows, Math.min(rowOffsets.capacity() / Integer.BYTES, 8L * rowValidity.capacity() + 1));
            try {
                long handle = nativeBuffers(
                        rows,
                        Scratch.addressOf(rowOffsets),
                        Scratch.addressOf(rowBytes),
                        rowBytes.capacity(),
                        hasNulls ? Scratch.addressOf(rowValidity) : 0);
                return useAndFree(handle, call);
            } finally {
                Reference.reachabilityFence(rowOffsets);
                Reference.reachabilityFence(rowBytes);
                Reference.reachabilityFence(rowValidity);
            }
        }

        private Buffer endRow(int end, boolean valid) {
            offsets = withRoom(offsets, (count + 2L) * Integer.BYTES);
            validity = withRoom(validity, count / 8 + 1);
            offsets.putInt((count + 1) * Integer.BYTES, end);
            int earlier = validity.get(count / 8) & ((1 << count % 8) - 1);
            validity.put(count / 8, (byte) (earlier | (valid ? 1 : 0) << count % 8));
            length = end;
            count++;
            return this;
        }

        private static ByteBuffer allocate(int capacity) {
            return ByteBuffer.allocateDirect(capacity).order(ByteOrder.nativeOrder());
        }

        private static ByteBuffer withRoom(ByteBuffer buffer, long needed) {
            if (needed <= buffer.capacity()) {
                return buffer;
            }
            if (needed > Integer.MAX_VALUE) {
                throw new CramponException.InvalidArgument("a batch holds at most 2 GB of strings", null);
            }
            return allocate((int) Math.min(2 * needed, Integer.MAX_VALUE)).put(0, buffer, 0, buffer.capacity());
        }
    }

    private static native long nativeBuffers(int count, long offsets, long bytes, long length, long validity);

    private static native long nativeArrow(long array, long schema);

    private static native int nativeSize(long handle);

    private static native void nativeFree(long handle);
}

package io.crampon;

import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;

/** One Arrow buffer of a batch. Every read of native memory is here, between the guard and its fence. */
final class NativeBuffer {
    private final BatchMemory memory;
    private final ByteBuffer view;

    NativeBuffer(BatchMemory memory, ByteBuffer view) {
        this.memory = memory;
        this.view = view.order(ByteOrder.nativeOrder());
    }

    boolean getBit(int index) {
        memory.enter();
        byte bits = view.get(index >>> 3);
        Reference.reachabilityFence(memory);
        return (bits >> (index & 7) & 1) != 0;
    }

    /** Sets an entry of {@code target} for each bit that is clear. It takes a byte at a time, since most are full. */
    void markClearBits(int first, boolean[] target, int at, int count) {
        memory.enter();
        for (int start = -(first & 7); start < count; start += Byte.SIZE) {
            for (int clear = ~view.get(first + start >>> 3) & 0xFF; clear != 0; clear &= clear - 1) {
                int index = start + Integer.numberOfTrailingZeros(clear);
                if (index >= 0 && index < count) {
                    target[at + index] = true;
                }
            }
        }
        Reference.reachabilityFence(memory);
    }

    /** Fills {@code words} with {@code count} bits, and whatever follows them in their last byte. */
    void copyBits(int first, long[] words, int count) {
        int shift = first & 7;
        byte[] bytes = new byte[(words.length + 1) * Long.BYTES];
        copy(first >>> 3, bytes, 0, (shift + count + 7) >>> 3);
        LongBuffer source =
                ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).asLongBuffer();
        for (int index = 0; index < words.length; index++) {
            words[index] = source.get(index) >>> shift | source.get(index + 1) << 1 << (63 - shift);
        }
    }

    int getInt(int index) {
        memory.enter();
        int value = view.getInt(index * Integer.BYTES);
        Reference.reachabilityFence(memory);
        return value;
    }

    long getLong(int index) {
        memory.enter();
        long value = view.getLong(index * Long.BYTES);
        Reference.reachabilityFence(memory);
        return value;
    }

    void copy(int index, byte[] target, int at, int count) {
        memory.enter();
        view.get(index, target, at, count);
        Reference.reachabilityFence(memory);
    }

    void copy(int index, int[] target, int at, int count) {
        memory.enter();
        view.asIntBuffer().get(index, target, at, count);
        Reference.reachabilityFence(memory);
    }

    void copy(int index, long[] target, int at, int count) {
        memory.enter();
        view.asLongBuffer().get(index, target, at, count);
        Reference.reachabilityFence(memory);
    }

    void copy(int index, float[] target, int at, int count) {
        memory.enter();
        view.asFloatBuffer().get(index, target, at, count);
        Reference.reachabilityFence(memory);
    }

    void copy(int index, double[] target, int at, int count) {
        memory.enter();
        view.asDoubleBuffer().get(index, target, at, count);
        Reference.reachabilityFence(memory);
    }
}

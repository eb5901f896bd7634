package io.crampon;

import java.nio.ByteBuffer;
import java.util.Objects;

/**
 * One thread's off-heap room for two short strings. Copying a string here and passing its address is several times as
 * fast as any way that JNI has to read an array.
 */
final class Scratch {
    /** The longest string that is copied. */
    static final int LONGEST = 4000;

    /** The readable bytes after either string, which let native code load whole vectors. */
    static final int SLACK = 32;

    private static final int SECOND = LONGEST + SLACK;
    private static final ThreadLocal<Scratch> CURRENT = ThreadLocal.withInitial(Scratch::new);

    private final ByteBuffer buffer = ByteBuffer.allocateDirect(2 * SECOND);
    private final long address = addressOf(buffer);

    static Scratch current() {
        return CURRENT.get();
    }

    /** Where a direct buffer starts. */
    static long addressOf(ByteBuffer buffer) {
        return nativeAddress(buffer);
    }

    /** Refuses what cannot be a string in native memory. */
    static long checkMemory(long address, long length, String name) {
        if (length < 0 || (address == 0 && length > 0)) {
            throw new CramponException.InvalidArgument(
                    name + ": there are no " + length + " bytes at address " + address, null);
        }
        return address;
    }

    static void checkArray(byte[] array, int offset, int length, String name) {
        Objects.checkFromIndexSize(offset, length, Objects.requireNonNull(array, name).length);
    }

    /** Copies a string of at most {@link #LONGEST} bytes to the first place, and gives its address. */
    long putFirst(byte[] array, int offset, int length) {
        buffer.put(0, array, offset, length);
        return address;
    }

    long putSecond(byte[] array, int offset, int length) {
        buffer.put(SECOND, array, offset, length);
        return second();
    }

    long second() {
        return address + SECOND;
    }

    byte[] takeSecond(int length) {
        byte[] bytes = new byte[length];
        buffer.get(SECOND, bytes);
        return bytes;
    }

    private static native long nativeAddress(ByteBuffer buffer);
}

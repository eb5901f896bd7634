package io.crampon;

import java.util.Arrays;
import java.util.Objects;

/** The sort keys of a batch, end to end in one array. */
public final class SortKeys {
    private final byte[] bytes;
    private final int[] offsets;

    SortKeys(byte[] bytes, int[] offsets) {
        this.bytes = bytes;
        this.offsets = offsets;
    }

    public int size() {
        return offsets.length - 1;
    }

    /** A copy of one row's key. */
    public byte[] get(int row) {
        return Arrays.copyOfRange(bytes, offsets[Objects.checkIndex(row, size())], offsets[row + 1]);
    }

    /** All keys, not copied. That of a row runs from {@code offset(row)} to {@code offset(row + 1)}. */
    public byte[] bytes() {
        return bytes;
    }

    public int offset(int row) {
        return offsets[row];
    }
}

package io.crampon.workers;

import io.crampon.Column;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** Copies columns to the heap, a buffer at a time. */
record Blocks<B>(BlockKit<B> kit) {
    private static final int SHORT_DECIMAL_DIGITS = 18;

    B copy(Column column, Type type) {
        int size = column.size();
        return switch (column.field().type()) {
            case BOOLEAN -> kit.bytes(column, booleans(column));
            case INT, DATE -> kit.ints(column, fill(new int[size], size, column::copyInts));
            case FLOAT -> kit.ints(column, fill(new int[size], size, column::copyFloatBits));
            case LONG -> kit.longs(column, longs(column));
            case DOUBLE -> kit.longs(column, fill(new long[size], size, column::copyDoubleBits));
            case TIME, TIMESTAMP, TIMESTAMPTZ, TIMESTAMP_NS, TIMESTAMPTZ_NS -> kit.times(column, longs(column));
            case DECIMAL ->
                column.field().precision() <= SHORT_DECIMAL_DIGITS
                        ? kit.longs(column, longs(column))
                        : kit.wide(column, words(column));
            case UUID -> kit.wide(column, words(column));
            case STRING, BINARY -> text(column, column);
            case FIXED -> {
                int[] offsets = new int[size + 1];
                Arrays.setAll(offsets, column::offset);
                yield text(column, bytes(column), offsets);
            }
            case LIST ->
                kit.list(
                        column,
                        offsets(column),
                        copy(column.child(0), type.asListType().elementType()));
            case MAP -> {
                Types.MapType map = type.asMapType();
                B keys = copy(column.child(0), map.keyType());
                yield kit.map(column, offsets(column), keys, copy(column.child(1), map.valueType()), map);
            }
            case STRUCT, VARIANT -> struct(column, type);
            case GEOMETRY, GEOGRAPHY, UNKNOWN -> throw new IllegalStateException("no block holds " + column.field());
        };
    }

    /** The strings of {@code values}, null where {@code column} is. */
    B text(Column column, Column values) {
        int[] offsets = offsets(values);
        int first = offsets[0];
        if (first != 0) {
            Arrays.setAll(offsets, row -> offsets[row] - first);
        }
        return text(column, bytes(values), offsets);
    }

    /** Arrow lets a null row have bytes. The engines do not check that, and would send them as part of the next row. */
    private B text(Column column, byte[] bytes, int[] offsets) {
        if (!column.mayHaveNulls()) {
            return kit.text(column, bytes, offsets);
        }
        boolean[] nulls = fill(new boolean[column.size()], column.size(), column::copyNulls);
        int start = 0;
        int removed = 0;
        for (int row = 0; row < nulls.length; row++) {
            int end = offsets[row + 1];
            if (nulls[row]) {
                removed += end - start;
            } else if (removed > 0) {
                System.arraycopy(bytes, start, bytes, start - removed, end - start);
            }
            offsets[row + 1] = end - removed;
            start = end;
        }
        return kit.text(column, removed == 0 ? bytes : Arrays.copyOf(bytes, start - removed), offsets);
    }

    /** A field that is also null wherever one of the structs around it is. */
    B field(List<Column> structs, Column column, Type type) {
        B block = copy(column, type);
        BitSet strays = new BitSet();
        for (Column struct : structs) {
            if (struct.mayHaveNulls()) {
                BitSet present = BitSet.valueOf(column.validity());
                present.andNot(BitSet.valueOf(struct.validity()));
                strays.or(present);
            }
        }
        if (strays.isEmpty()) {
            return block;
        }
        int[] rows = new int[column.size()];
        Arrays.setAll(rows, row -> strays.get(row) ? rows.length : row);
        return kit.pick(kit.appendNull(block), rows);
    }

    private B struct(Column column, Type type) {
        List<B> fields = new ArrayList<>();
        for (int index = 0; index < column.field().children().size(); index++) {
            Type inner = type.isStructType()
                    ? type.asStructType().fields().get(index).type()
                    : Types.BinaryType.get();
            fields.add(field(List.of(column), column.child(index), inner));
        }
        return kit.struct(column, fields);
    }

    private interface Copy<T> {
        void into(int row, T target, int at, int count);
    }

    private static <T> T fill(T target, int count, Copy<T> copy) {
        copy.into(0, target, 0, count);
        return target;
    }

    private static long[] longs(Column column) {
        return fill(new long[column.size()], column.size(), column::copyLongs);
    }

    private static int[] offsets(Column column) {
        return fill(new int[column.size() + 1], column.size() + 1, column::copyOffsets);
    }

    private static byte[] bytes(Column column) {
        byte[] bytes = new byte[column.offset(column.size()) - column.offset(0)];
        column.copyBytes(column.offset(0), bytes, 0, bytes.length);
        return bytes;
    }

    private static long[] words(Column column) {
        long[] words = new long[2 * column.size()];
        ByteBuffer.wrap(bytes(column))
                .order(ByteOrder.LITTLE_ENDIAN)
                .asLongBuffer()
                .get(words);
        return words;
    }

    private static byte[] booleans(Column column) {
        byte[] values = new byte[column.size()];
        for (int row = 0; row < values.length; row++) {
            values[row] = (byte) (column.getBoolean(row) ? 1 : 0);
        }
        return values;
    }
}

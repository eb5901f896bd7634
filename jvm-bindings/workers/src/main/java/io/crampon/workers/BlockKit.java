package io.crampon.workers;

import io.crampon.Column;
import java.util.List;
import org.apache.iceberg.types.Types;

/** Makes an engine's blocks. Each takes its size and its nulls from {@code column}, and keeps the arrays given. */
public interface BlockKit<B> {
    B bytes(Column column, byte[] values);

    B ints(Column column, int[] values);

    B longs(Column column, long[] values);

    B text(Column column, byte[] bytes, int[] offsets);

    /** A time or timestamp, in the column's own unit. */
    B times(Column column, long[] ticks);

    /** A long decimal or a uuid, as each row's bytes read as two little-endian words. */
    B wide(Column column, long[] words);

    B list(Column column, int[] offsets, B elements);

    B map(Column column, int[] offsets, B keys, B values, Types.MapType type);

    /** A struct or variant. Its fields have all its rows, and are null where it is. */
    B struct(Column column, List<B> fields);

    /** A run-length block of the first value. */
    B repeat(B block, int rows);

    B appendNull(B block);

    /** A dictionary block. */
    B pick(B entries, int[] indexes);
}

package io.crampon.presto;

import com.facebook.presto.common.block.ArrayBlock;
import com.facebook.presto.common.block.Block;
import com.facebook.presto.common.block.ByteArrayBlock;
import com.facebook.presto.common.block.DictionaryBlock;
import com.facebook.presto.common.block.Int128ArrayBlock;
import com.facebook.presto.common.block.IntArrayBlock;
import com.facebook.presto.common.block.LongArrayBlock;
import com.facebook.presto.common.block.MapBlock;
import com.facebook.presto.common.block.RowBlock;
import com.facebook.presto.common.block.RunLengthEncodedBlock;
import com.facebook.presto.common.block.VariableWidthBlock;
import io.airlift.slice.Slices;
import io.crampon.Column;
import io.crampon.workers.BlockKit;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.types.Types;

/**
 * Presto's layouts.
 *
 * @param roundsDown whether times before 1970 round down to milliseconds, as in its ORC reader, or towards 1970
 */
record PrestoBlocks(boolean roundsDown) implements BlockKit<Block> {
    private static final int MICROSECONDS_PER_MILLISECOND = 1000;

    private static Optional<boolean[]> nulls(Column column) {
        if (!column.mayHaveNulls()) {
            return Optional.empty();
        }
        boolean[] nulls = new boolean[column.size()];
        column.copyNulls(0, nulls, 0, nulls.length);
        return Optional.of(nulls);
    }

    @Override
    public Block bytes(Column column, byte[] values) {
        return new ByteArrayBlock(column.size(), nulls(column), values);
    }

    @Override
    public Block ints(Column column, int[] values) {
        return new IntArrayBlock(column.size(), nulls(column), values);
    }

    @Override
    public Block longs(Column column, long[] values) {
        return new LongArrayBlock(column.size(), nulls(column), values);
    }

    @Override
    public Block text(Column column, byte[] bytes, int[] offsets) {
        return new VariableWidthBlock(column.size(), Slices.wrappedBuffer(bytes), offsets, nulls(column));
    }

    @Override
    public Block times(Column column, long[] ticks) {
        for (int row = 0; row < ticks.length; row++) {
            ticks[row] = roundsDown
                    ? Math.floorDiv(ticks[row], MICROSECONDS_PER_MILLISECOND)
                    : ticks[row] / MICROSECONDS_PER_MILLISECOND;
        }
        return longs(column, ticks);
    }

    /** Presto has no uuid here, and keeps a decimal's magnitude apart from its sign. */
    @Override
    public Block wide(Column column, long[] words) {
        for (int low = 0; low < words.length; low += 2) {
            if (words[low + 1] < 0) {
                words[low + 1] = ~words[low + 1] + (words[low] == 0 ? 1 : 0) | Long.MIN_VALUE;
                words[low] = -words[low];
            }
        }
        return new Int128ArrayBlock(column.size(), nulls(column), words);
    }

    @Override
    public Block list(Column column, int[] offsets, Block elements) {
        return ArrayBlock.fromElementBlock(column.size(), nulls(column), offsets, elements);
    }

    @Override
    public Block map(Column column, int[] offsets, Block keys, Block values, Types.MapType type) {
        return MapBlock.fromKeyValueBlock(column.size(), nulls(column), offsets, keys, values);
    }

    /** The fields of a row block have nothing for its null rows. */
    @Override
    public Block struct(Column column, List<Block> fields) {
        Block[] blocks = fields.toArray(Block[]::new);
        if (column.mayHaveNulls()) {
            int[] present = BitSet.valueOf(column.validity()).stream().toArray();
            for (int index = 0; index < blocks.length; index++) {
                blocks[index] = blocks[index].copyPositions(present, 0, present.length);
            }
        }
        return RowBlock.fromFieldBlocks(column.size(), nulls(column), blocks);
    }

    @Override
    public Block repeat(Block block, int rows) {
        return new RunLengthEncodedBlock(block.getSingleValueBlock(0), rows);
    }

    @Override
    public Block appendNull(Block block) {
        return block.appendNull();
    }

    @Override
    public Block pick(Block entries, int[] indexes) {
        return new DictionaryBlock(entries, indexes);
    }
}

package io.crampon.presto;

import com.facebook.presto.common.Page;
import com.facebook.presto.common.RuntimeStats;
import com.facebook.presto.common.RuntimeUnit;
import com.facebook.presto.common.block.Block;
import com.facebook.presto.spi.ConnectorPageSource;
import io.crampon.CramponException;
import io.crampon.workers.NativeSplit;
import io.crampon.workers.Scans;

/** A split that Crampon reads. */
final class PageSource implements ConnectorPageSource {
    private final NativeSplit<Block> split;
    private final RuntimeStats statistics = new RuntimeStats();
    private long positions;

    PageSource(NativeSplit<Block> split) {
        this.split = split;
        statistics.addMetricValue(Scans.NATIVE_SPLITS, RuntimeUnit.NONE, 1);
    }

    @Override
    public Page getNextPage() {
        try {
            NativeSplit.Rows<Block> rows = split.next();
            if (rows == null) {
                return null;
            }
            positions += rows.count();
            return new Page(rows.count(), rows.blocks().toArray(Block[]::new));
        } catch (CramponException failure) {
            throw Errors.ofScan(failure);
        }
    }

    @Override
    public boolean isFinished() {
        return split.isClosed();
    }

    @Override
    public long getCompletedBytes() {
        return split.bytesRead();
    }

    @Override
    public long getCompletedPositions() {
        return positions;
    }

    @Override
    public long getReadTimeNanos() {
        return split.readNanoseconds();
    }

    @Override
    public long getSystemMemoryUsage() {
        return split.memory();
    }

    @Override
    public RuntimeStats getRuntimeStats() {
        return statistics;
    }

    @Override
    public void close() {
        split.close();
    }
}

package io.crampon.trino;

import io.crampon.CramponException;
import io.crampon.workers.NativeSplit;
import io.crampon.workers.Scans;
import io.trino.plugin.base.metrics.LongCount;
import io.trino.plugin.iceberg.IcebergColumnHandle;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.DynamicFilter;
import io.trino.spi.connector.MemoryContext;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.metrics.Metrics;
import io.trino.spi.predicate.TupleDomain;
import java.util.Map;
import org.apache.iceberg.Schema;

/** A split that Crampon reads. It follows the dynamic filter as that narrows. */
final class PageSource implements ConnectorPageSource {
    private static final Metrics READ_NATIVELY = new Metrics(Map.of(Scans.NATIVE_SPLITS, new LongCount(1)));

    private final NativeSplit<Block> split;
    private final Schema schema;
    private final DynamicFilter dynamicFilter;
    private final MemoryContext memory;
    private TupleDomain<ColumnHandle> applied;
    private boolean isFilterComplete;

    PageSource(
            NativeSplit<Block> split,
            Schema schema,
            DynamicFilter dynamicFilter,
            TupleDomain<ColumnHandle> applied,
            MemoryContext memory) {
        this.split = split;
        this.schema = schema;
        this.dynamicFilter = dynamicFilter;
        this.applied = applied;
        this.memory = memory;
    }

    @Override
    public SourcePage getNextSourcePage() {
        try {
            followDynamicFilter();
            NativeSplit.Rows<Block> rows = split.next();
            memory.setBytes(split.memory());
            return rows == null
                    ? null
                    : SourcePage.create(new Page(rows.count(), rows.blocks().toArray(Block[]::new)));
        } catch (CramponException failure) {
            throw Errors.ofScan(failure);
        }
    }

    private void followDynamicFilter() {
        if (isFilterComplete || split.isClosed()) {
            return;
        }
        isFilterComplete = dynamicFilter.isComplete();
        TupleDomain<ColumnHandle> current = dynamicFilter.getCurrentPredicate();
        if (!current.equals(applied)) {
            applied = current;
            split.tighten(
                    Domains.filters(schema, current.transformKeys(IcebergColumnHandle.class::cast), TupleDomain.all()));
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
    public long getReadTimeNanos() {
        return split.readNanoseconds();
    }

    @Override
    public Metrics getMetrics() {
        return READ_NATIVELY;
    }

    @Override
    public void close() {
        split.close();
        memory.setBytes(0);
    }
}

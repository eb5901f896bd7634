package io.crampon.trino;

import io.crampon.CramponException;
import io.crampon.workers.NativeSplit;
import io.crampon.workers.Overrides;
import io.crampon.workers.Scans;
import io.trino.plugin.base.metrics.LongCount;
import io.trino.plugin.iceberg.IcebergColumnHandle;
import io.trino.plugin.iceberg.IcebergFileFormat;
import io.trino.plugin.iceberg.IcebergFileSystemFactory;
import io.trino.plugin.iceberg.IcebergSessionProperties;
import io.trino.plugin.iceberg.IcebergSplit;
import io.trino.plugin.iceberg.IcebergTableCredentials;
import io.trino.plugin.iceberg.IcebergTableHandle;
import io.trino.spi.block.Block;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorPageSourceProvider;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorTableCredentials;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.DynamicFilter;
import io.trino.spi.connector.EmptyPageSource;
import io.trino.spi.connector.MemoryContext;
import io.trino.spi.metrics.Metrics;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.TypeManager;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;

/** Gives each split to Crampon, or else to the stock reader. */
record PageSourceProvider(
        ConnectorPageSourceProvider stock, IcebergFileSystemFactory fileSystems, TypeManager types, Scans scans)
        implements ConnectorPageSourceProvider {
    private static final Metrics FELL_BACK = new Metrics(Map.of(Scans.FALLBACK_SPLITS, new LongCount(1)));

    @Override
    @SuppressWarnings("try")
    public ConnectorPageSource createPageSource(
            ConnectorTransactionHandle transaction,
            ConnectorSession session,
            ConnectorSplit anySplit,
            ConnectorTableHandle table,
            Optional<ConnectorTableCredentials> credentials,
            List<ColumnHandle> columns,
            DynamicFilter dynamicFilter,
            MemoryContext memory) {
        Supplier<ConnectorPageSource> openStock = () -> stock.createPageSource(
                transaction, session, anySplit, table, credentials, columns, dynamicFilter, memory);
        if (!(anySplit instanceof IcebergSplit split)) {
            return openStock.get();
        }
        IcebergTableHandle handle = (IcebergTableHandle) table;
        TupleDomain<ColumnHandle> dynamic = dynamicFilter.getCurrentPredicate();
        TupleDomain<IcebergColumnHandle> predicate =
                handle.getUnenforcedPredicate().intersect(dynamic.transformKeys(IcebergColumnHandle.class::cast));
        if (!predicate.overlaps(split.fileStatisticsDomain())) {
            return new EmptyPageSource();
        }
        Supplier<ConnectorPageSource> openNative = () -> {
            if (!session.getProperty(Scans.ENABLED, Boolean.class)) {
                throw new UnsupportedOperationException(Scans.ENABLED + " is false");
            }
            Schema schema = SchemaParser.fromJson(handle.getTableSchemaJson());
            PartitionSpec spec = PartitionSpecParser.fromJson(
                    schema, handle.getPartitionSpecJsons().get(split.specId()));
            List<IcebergColumnHandle> wanted =
                    columns.stream().map(IcebergColumnHandle.class::cast).toList();
            if (split.deletes().isEmpty()
                    && spec.identitySourceIds()
                            .containsAll(wanted.stream()
                                    .map(IcebergColumnHandle::getId)
                                    .toList())) {
                throw new UnsupportedOperationException("the query needs only a file's row count");
            }
            if (split.deletes().isEmpty()
                    && split.fileFormat() == IcebergFileFormat.PARQUET
                    && !session.getProperty(CramponConnectorFactory.ALL_SPLITS, Boolean.class)) {
                throw new UnsupportedOperationException("the stock reader is faster on Parquet without deletes");
            }
            Splits splits = new Splits(schema, types);
            IcebergTableCredentials keys = (IcebergTableCredentials) credentials.orElseThrow();
            NativeSplit<Block> reader = new NativeSplit<>(
                    scans,
                    session.getQueryId(),
                    new FileSystemStorage(fileSystems.create(session.getIdentity(), keys)),
                    splits.select(wanted),
                    splits.source(split, spec, IcebergSessionProperties.isUseFileSizeFromMetadata(session)),
                    new TrinoBlocks(types),
                    Domains.filters(schema, predicate, split.fileStatisticsDomain()));
            return new PageSource(reader, schema, dynamicFilter, dynamic, memory);
        };
        try (ThreadContextClassLoader ignored =
                new ThreadContextClassLoader(getClass().getClassLoader())) {
            return scans.attempt(split.path(), openNative).orElseGet(() -> counted(openStock.get()));
        } catch (CramponException failure) {
            throw Errors.ofScan(failure);
        }
    }

    private static ConnectorPageSource counted(ConnectorPageSource source) {
        return Overrides.of(
                ConnectorPageSource.class,
                source,
                Map.of("getMetrics", () -> source.getMetrics().mergeWith(FELL_BACK)));
    }

    @Override
    public long getMemoryUsage() {
        return stock.getMemoryUsage();
    }
}

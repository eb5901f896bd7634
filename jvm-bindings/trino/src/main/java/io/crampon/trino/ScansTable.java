package io.crampon.trino;

import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.VarcharType.VARCHAR;

import io.crampon.workers.Scans;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.InMemoryRecordSet;
import io.trino.spi.connector.RecordCursor;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.SystemTable;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;

/** {@code system.crampon_scans}: what each node has read, and holds. */
record ScansTable(Scans scans, String node) implements SystemTable {
    @Override
    public Distribution getDistribution() {
        return Distribution.ALL_NODES;
    }

    @Override
    public ConnectorTableMetadata getTableMetadata() {
        return new ConnectorTableMetadata(
                new SchemaTableName("system", "crampon_scans"),
                List.of(
                        new ColumnMetadata("node_id", VARCHAR),
                        new ColumnMetadata("name", VARCHAR),
                        new ColumnMetadata("value", BIGINT)));
    }

    @Override
    public RecordCursor cursor(
            ConnectorTransactionHandle transaction, ConnectorSession session, TupleDomain<Integer> constraint) {
        return new InMemoryRecordSet(List.of(VARCHAR, VARCHAR, BIGINT), scans.report(node)).cursor();
    }
}

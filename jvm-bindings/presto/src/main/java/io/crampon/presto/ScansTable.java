package io.crampon.presto;

import static com.facebook.presto.common.type.BigintType.BIGINT;
import static com.facebook.presto.common.type.VarcharType.VARCHAR;

import com.facebook.presto.common.predicate.TupleDomain;
import com.facebook.presto.spi.ColumnMetadata;
import com.facebook.presto.spi.ConnectorSession;
import com.facebook.presto.spi.ConnectorTableMetadata;
import com.facebook.presto.spi.InMemoryRecordSet;
import com.facebook.presto.spi.RecordCursor;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.SystemTable;
import com.facebook.presto.spi.connector.ConnectorTransactionHandle;
import io.crampon.workers.Scans;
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

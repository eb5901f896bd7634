package io.crampon.presto;

import com.facebook.presto.iceberg.optimizer.IcebergEqualityDeleteAsJoin;
import com.facebook.presto.spi.ConnectorPlanOptimizer;
import com.facebook.presto.spi.connector.ConnectorPlanOptimizerProvider;
import io.crampon.CramponException;
import io.crampon.NativeLibrary;
import io.crampon.workers.Scans;
import java.util.LinkedHashSet;
import java.util.Set;

/** The stock optimizers, except that equality deletes are left for Crampon's reader instead of becoming a join. */
record Optimizers(ConnectorPlanOptimizerProvider stock) implements ConnectorPlanOptimizerProvider {
    @Override
    public Set<ConnectorPlanOptimizer> getLogicalPlanOptimizers() {
        Set<ConnectorPlanOptimizer> optimizers = new LinkedHashSet<>();
        for (ConnectorPlanOptimizer optimizer : stock.getLogicalPlanOptimizers()) {
            optimizers.add(
                    optimizer instanceof IcebergEqualityDeleteAsJoin && hasLibrary()
                            ? unlessEnabled(optimizer)
                            : optimizer);
        }
        return optimizers;
    }

    @Override
    public Set<ConnectorPlanOptimizer> getPhysicalPlanOptimizers() {
        return stock.getPhysicalPlanOptimizers();
    }

    private static ConnectorPlanOptimizer unlessEnabled(ConnectorPlanOptimizer optimizer) {
        return (plan, session, variables, ids) -> session.getProperty(Scans.ENABLED, Boolean.class)
                ? plan
                : optimizer.optimize(plan, session, variables, ids);
    }

    private static boolean hasLibrary() {
        try {
            NativeLibrary.load();
            return true;
        } catch (CramponException.LibraryUnavailable reportedByEachSplit) {
            return false;
        }
    }
}

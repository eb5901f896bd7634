package io.crampon.trino;

import io.trino.spi.Plugin;
import io.trino.spi.connector.ConnectorFactory;
import java.util.List;
import java.util.Set;

/** The {@code crampon_iceberg} connector and the collation functions. */
public final class CramponPlugin implements Plugin {
    @Override
    public Iterable<ConnectorFactory> getConnectorFactories() {
        return List.of(new CramponConnectorFactory());
    }

    @Override
    public Set<Class<?>> getFunctions() {
        return Functions.ALL;
    }
}

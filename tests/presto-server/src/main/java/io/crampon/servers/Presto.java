package io.crampon.servers;

import com.facebook.airlift.configuration.ConfigurationLoader;
import com.facebook.airlift.log.Logging;
import com.facebook.drift.transport.netty.server.DriftNettyServerConfig;
import com.facebook.drift.transport.netty.server.DriftNettyServerTransport;
import com.facebook.drift.transport.netty.server.DriftNettyServerTransportFactory;
import com.facebook.drift.transport.server.ServerMethodInvoker;
import com.facebook.drift.transport.server.ServerTransport;
import com.facebook.presto.server.PluginManager;
import com.facebook.presto.server.testing.TestingPrestoServer;
import com.facebook.presto.sql.parser.SqlParserOptions;
import com.google.inject.Module;
import java.io.File;
import java.lang.reflect.Field;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Starts Presto from the {@code etc} and {@code plugin} folders. Its usual main class also opens JMX and Thrift ports
 * on every interface, which no setting prevents, so this uses its test server and gives that no Thrift transport.
 */
public final class Presto {
    private Presto() {}

    private static final class NoThrift extends DriftNettyServerTransportFactory {
        NoThrift() {
            super(new DriftNettyServerConfig());
        }

        @Override
        public ServerTransport createServerTransport(ServerMethodInvoker invoker) {
            return new DriftNettyServerTransport(invoker, new DriftNettyServerConfig()) {
                @Override
                public void start() {}

                @Override
                public int getPort() {
                    return 0;
                }
            };
        }
    }

    public static void main(String[] arguments) {
        try {
            start();
            // The input ends when the test does, however that happens.
            System.in.readAllBytes();
        } catch (Exception | Error failure) {
            failure.printStackTrace();
        }
        Runtime.getRuntime().halt(0);
    }

    private static void start() throws Exception {
        Logging.initialize();
        Module noThrift =
                binder -> binder.bind(DriftNettyServerTransportFactory.class).toInstance(new NoThrift());
        Map<String, String> config = ConfigurationLoader.loadPropertiesFrom("etc/config.properties");
        TestingPrestoServer server =
                new TestingPrestoServer(true, config, null, null, new SqlParserOptions(), List.of(noThrift));
        Field plugins = TestingPrestoServer.class.getDeclaredField("pluginManager");
        plugins.setAccessible(true);
        ((PluginManager) plugins.get(server)).loadPlugins();
        for (File file : new File("etc/catalog").listFiles()) {
            Map<String, String> catalog = new HashMap<>(ConfigurationLoader.loadPropertiesFrom(file.getPath()));
            server.createCatalog(file.getName().replace(".properties", ""), catalog.remove("connector.name"), catalog);
        }
        server.refreshNodes();
        System.out.println("SERVER STARTED");
    }
}

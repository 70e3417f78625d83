package dev.afterword.chaos;

import dev.afterword.localpostgres.LocalPostgres;
import dev.afterword.testsupport.Clusters;
import dev.afterword.testsupport.TcpProxy;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A primary with a synchronous standby, behind proxies that follow whichever is the primary. */
final class Servers implements AutoCloseable {
    private static final Map<String, String> SETTINGS = Map.of("max_wal_size", "256MB", "wal_keep_size", "64MB");

    private final List<TcpProxy> proxies = new ArrayList<>();
    private LocalPostgres primary = LocalPostgres.start(SETTINGS);
    private LocalPostgres standby = LocalPostgres.start(SETTINGS);

    Servers() throws IOException {
        Clusters.follow(primary, standby);
    }

    TcpProxy newProxy() throws IOException {
        var proxy = new TcpProxy(primary.port());
        proxies.add(proxy);
        return proxy;
    }

    /** A connection to the primary with no proxy in between. */
    Connection connect() throws SQLException {
        return primary.dataSource("postgres").getConnection();
    }

    void crash() throws IOException {
        Clusters.crash(primary);
        primary.resume();
    }

    /** Kills the primary and promotes the standby. The old primary is then rebuilt as the new one's standby. */
    void failOver() throws IOException {
        Clusters.crash(primary);
        Clusters.promote(standby);
        LocalPostgres old = primary;
        primary = standby;
        standby = old;
        proxies.forEach(proxy -> proxy.redirect(primary.port()));
    }

    void rebuildStandby() throws IOException {
        Clusters.follow(primary, standby);
    }

    @Override
    public void close() throws IOException {
        for (TcpProxy proxy : proxies) {
            proxy.close();
        }
        primary.close();
        standby.close();
    }
}

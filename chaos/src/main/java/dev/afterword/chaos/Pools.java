package dev.afterword.chaos;

import com.zaxxer.hikari.HikariDataSource;

/** Pools that notice a dead server quickly. */
final class Pools {
    private Pools() {}

    static HikariDataSource at(int port, int size) {
        var pool = new HikariDataSource();
        pool.setJdbcUrl("jdbc:postgresql://127.0.0.1:" + port + "/postgres?user=postgres&socketTimeout=60");
        pool.setMaximumPoolSize(size);
        pool.setMinimumIdle(0);
        pool.setConnectionTimeout(500);
        pool.setValidationTimeout(250);
        pool.setInitializationFailTimeout(-1);
        return pool;
    }
}

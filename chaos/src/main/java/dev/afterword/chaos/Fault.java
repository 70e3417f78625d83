package dev.afterword.chaos;

import dev.afterword.testsupport.ChildProcess;
import dev.afterword.testsupport.TestDatabase;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** What goes wrong. Each is over when {@link #strike} returns. */
enum Fault {
    RELAY_KILLED,
    RELAY_FROZEN,
    CONNECTIONS_SILENT,
    DESTINATION_DOWN,
    DATABASE_CRASH,
    FAILOVER,
    LONG_WRITER,
    OLD_SNAPSHOT,
    POOL_EXHAUSTED,
    STATEMENT_TIMEOUT;

    /** Longer than the operator keeps messages, so that pruning meets the open transaction. */
    private static final Duration LONG = Duration.ofSeconds(3);

    /** What faults happen to. The writer is theirs alone. */
    record Targets(StoreKind store, Servers servers, Relays relays, Receiver receiver, Writer writer) {}

    /** The kinds in a seeded order, each once before any comes again. */
    static List<Fault> schedule(int count, Random random) {
        var faults = new ArrayList<Fault>();
        while (faults.size() < count) {
            var round = Arrays.asList(values());
            Collections.shuffle(round, random);
            faults.addAll(round);
        }
        return faults.subList(0, count);
    }

    void strike(Targets targets, Random random) throws IOException, InterruptedException, SQLException {
        Servers servers = targets.servers();
        Relays relays = targets.relays();
        Receiver receiver = targets.receiver();
        int relay = random.nextInt(Relays.COUNT);
        switch (this) {
            case RELAY_KILLED -> relays.process(relay).kill();
            case RELAY_FROZEN -> {
                ChildProcess process = relays.process(relay);
                process.signal("STOP");
                Thread.sleep(RelayMain.LEASE.toMillis() + 200 + random.nextInt(800));
                process.signal("CONT");
            }
            case CONNECTIONS_SILENT -> relays.proxy(relay).silence();
            case DESTINATION_DOWN -> {
                receiver.stop();
                Thread.sleep(200 + random.nextInt(2500));
                receiver.start();
            }
            case DATABASE_CRASH -> servers.crash();
            case FAILOVER -> {
                servers.failOver();
                Thread.sleep(500 + random.nextInt(1000));
                servers.rebuildStandby();
            }
            case LONG_WRITER -> Retries.untilDone(() -> targets.writer().write(LONG.toMillis(), false));
            case OLD_SNAPSHOT -> {
                // As a backup does, it also holds a lock on each table that it has read.
                try (Connection backup = servers.connect()) {
                    TestDatabase.execute(backup, "begin isolation level repeatable read");
                    TestDatabase.execute(
                            backup, "select count(*) from " + targets.store().messages());
                    Thread.sleep(LONG.toMillis());
                }
            }
            case POOL_EXHAUSTED -> {
                relays.exhaustPools();
                Thread.sleep(RelayMain.EXHAUSTED.toMillis());
            }
            case STATEMENT_TIMEOUT -> {
                try (Connection admin = servers.connect()) {
                    TestDatabase.execute(admin, "set statement_timeout = 0");
                    TestDatabase.execute(admin, "alter system set statement_timeout = '10ms'");
                    TestDatabase.execute(admin, "select pg_reload_conf()");
                    Thread.sleep(LONG.toMillis());
                    TestDatabase.execute(admin, "alter system reset statement_timeout");
                    TestDatabase.execute(admin, "select pg_reload_conf()");
                }
            }
        }
    }
}

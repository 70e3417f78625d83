package dev.afterword.chaos;

import dev.afterword.testsupport.ChildProcess;
import java.io.IOException;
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
    FAILOVER;

    /** The kinds in a seeded order, each once in every six. */
    static List<Fault> schedule(int count, Random random) {
        var faults = new ArrayList<Fault>();
        while (faults.size() < count) {
            var round = Arrays.asList(values());
            Collections.shuffle(round, random);
            faults.addAll(round);
        }
        return faults.subList(0, count);
    }

    void strike(Servers servers, Relays relays, Receiver receiver, Random random)
            throws IOException, InterruptedException {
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
        }
    }
}

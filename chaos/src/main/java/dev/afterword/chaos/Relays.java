package dev.afterword.chaos;

import dev.afterword.testsupport.ChildProcess;
import dev.afterword.testsupport.TcpProxy;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Three relay processes, each behind a proxy of its own, restarted whenever they end. */
final class Relays implements AutoCloseable {
    static final int COUNT = 3;

    private final StoreKind store;
    private final int consumerPort;
    private final List<TcpProxy> proxies = new ArrayList<>();
    private final List<ChildProcess> processes = new ArrayList<>();

    Relays(StoreKind store, Servers servers, int consumerPort) throws IOException {
        this.store = store;
        this.consumerPort = consumerPort;
        for (int i = 0; i < COUNT; i++) {
            proxies.add(servers.newProxy());
            processes.add(start(i));
        }
    }

    synchronized void restartEnded() throws IOException {
        for (int i = 0; i < processes.size(); i++) {
            if (!processes.get(i).process().isAlive()) {
                processes.set(i, start(i)).close();
            }
        }
    }

    synchronized ChildProcess process(int index) {
        return processes.get(index);
    }

    synchronized void exhaustPools() throws IOException {
        restartEnded();
        for (ChildProcess relay : processes) {
            relay.process().getOutputStream().write('\n');
            relay.process().getOutputStream().flush();
        }
    }

    TcpProxy proxy(int index) {
        return proxies.get(index);
    }

    @Override
    public synchronized void close() throws IOException {
        for (ChildProcess process : processes) {
            process.close();
        }
        processes.clear();
    }

    private ChildProcess start(int index) throws IOException {
        return ChildProcess.java(
                RelayMain.class, store.name(), "" + proxies.get(index).port(), "" + consumerPort);
    }
}

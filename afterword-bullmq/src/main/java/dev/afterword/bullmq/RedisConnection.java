package dev.afterword.bullmq;

import io.lettuce.core.AbstractRedisClient;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SocketOptions;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.cluster.ClusterClientOptions;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.cluster.api.sync.RedisClusterCommands;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.protocol.ProtocolVersion;
import io.lettuce.core.resource.ClientResources;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One connection, to a server or a cluster. It never reconnects or resends by itself, so an outage queues nothing. */
record RedisConnection(
        AbstractRedisClient client,
        StatefulConnection<byte[], byte[]> connection,
        RedisClusterCommands<byte[], byte[]> commands) {

    static RedisConnection open(Server server, ClientResources resources, String name) {
        List<RedisURI> uris = server.uris();
        uris.forEach(uri -> uri.setClientName(name));
        ClientOptions options = ClientOptions.builder()
                .autoReconnect(false)
                .protocolVersion(ProtocolVersion.RESP2)
                .socketOptions(
                        SocketOptions.builder().connectTimeout(server.timeout()).build())
                .sslOptions(server.tls())
                .build();
        if (uris.size() == 1) {
            RedisConnection direct = toServer(RedisClient.create(resources, uris.get(0)), options);
            if (direct != null) {
                return direct;
            }
        }
        return toCluster(RedisClusterClient.create(resources, uris), options);
    }

    /** Null if the server turns out to be a node of a cluster. */
    private static @Nullable RedisConnection toServer(RedisClient client, ClientOptions options) {
        RedisConnection opened = null;
        try {
            client.setOptions(options);
            var direct = client.connect(ByteArrayCodec.INSTANCE);
            if (!direct.sync().info("cluster").contains("cluster_enabled:1")) {
                opened = new RedisConnection(client, direct, direct.sync());
            }
            return opened;
        } finally {
            if (opened == null) {
                shutDown(client);
            }
        }
    }

    private static RedisConnection toCluster(RedisClusterClient client, ClientOptions options) {
        try {
            client.setOptions(ClusterClientOptions.builder(options)
                    // A node is dialled at its first command, which would otherwise be refused meanwhile.
                    .disconnectedBehavior(ClientOptions.DisconnectedBehavior.ACCEPT_COMMANDS)
                    .validateClusterNodeMembership(false)
                    .build());
            var routed = client.connect(ByteArrayCodec.INSTANCE);
            return new RedisConnection(client, routed, routed.sync());
        } catch (RuntimeException e) {
            shutDown(client);
            throw e;
        }
    }

    boolean isOpen() {
        return connection.isOpen();
    }

    boolean isCluster() {
        return client instanceof RedisClusterClient;
    }

    void close() {
        shutDown(client);
    }

    // The blocking shutdown() would fail on a thread that has been interrupted.
    private static void shutDown(AbstractRedisClient client) {
        client.shutdownAsync(0, 2, TimeUnit.SECONDS).join();
    }
}

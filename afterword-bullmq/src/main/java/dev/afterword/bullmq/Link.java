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
import java.util.concurrent.TimeUnit;

/** One connection, to a server or a cluster. It never reconnects or resends by itself, so an outage queues nothing. */
record Link(
        AbstractRedisClient client,
        StatefulConnection<byte[], byte[]> connection,
        RedisClusterCommands<byte[], byte[]> commands) {

    static Link open(Server server, ClientResources resources, String name) {
        RedisURI uri = server.uri();
        uri.setClientName(name);
        ClientOptions options = ClientOptions.builder()
                .autoReconnect(false)
                .protocolVersion(ProtocolVersion.RESP2)
                .socketOptions(
                        SocketOptions.builder().connectTimeout(server.timeout()).build())
                .sslOptions(server.tls())
                .build();
        RedisClient single = RedisClient.create(resources, uri);
        AbstractRedisClient client = single;
        try {
            single.setOptions(options);
            var direct = single.connect(ByteArrayCodec.INSTANCE);
            if (!direct.sync().info("cluster").contains("cluster_enabled:1")) {
                return new Link(single, direct, direct.sync());
            }
            shutDown(single);
            RedisClusterClient cluster = RedisClusterClient.create(resources, uri);
            client = cluster;
            cluster.setOptions(ClusterClientOptions.builder(options)
                    // A node is dialled at its first command, which would otherwise be refused meanwhile.
                    .disconnectedBehavior(ClientOptions.DisconnectedBehavior.ACCEPT_COMMANDS)
                    .validateClusterNodeMembership(false)
                    .build());
            var routed = cluster.connect(ByteArrayCodec.INSTANCE);
            return new Link(cluster, routed, routed.sync());
        } catch (RuntimeException e) {
            shutDown(client);
            throw e;
        }
    }

    boolean isCluster() {
        return client instanceof RedisClusterClient;
    }

    void close() {
        shutDown(client);
    }

    // The blocking form fails on an interrupted thread.
    private static void shutDown(AbstractRedisClient client) {
        client.shutdownAsync(0, 2, TimeUnit.SECONDS).join();
    }
}

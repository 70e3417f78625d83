package dev.afterword.bullmq;

import static java.util.Objects.requireNonNull;

import dev.afterword.support.ServerUrl;
import io.lettuce.core.RedisURI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A Redis URL, taken apart. The client's own parser misreads a host with an underscore, and its errors quote passwords.
 *
 * @param nodes the server, some nodes of a cluster, or the sentinels
 * @param master the name by which the sentinels know the server, if there are any
 */
record Address(
        List<ServerUrl> nodes, int database, @Nullable String master) {
    private static final String WHAT = "The Redis URL";
    private static final Map<String, Integer> PORTS =
            Map.of("redis", 6379, "rediss", 6379, "redis-sentinel", 26_379, "rediss-sentinel", 26_379);
    private static final Pattern SHAPE = Pattern.compile(
            "(?<start>[\\w-]+://(?:[^/?#]*@)?)(?<hosts>[^/?#@]+)(?:/(?<database>\\d{1,5})?)?(?:#(?<master>[!-~&&[^@]]+))?");

    static Address parse(String url) {
        Matcher parts = SHAPE.matcher(requireNonNull(url, WHAT + " is null").strip());
        if (!parts.matches()) {
            throw invalid();
        }
        List<ServerUrl> nodes = Stream.of(parts.group("hosts").split(",", -1))
                .map(host -> ServerUrl.parse(WHAT, parts.group("start") + host.strip(), PORTS))
                .toList();
        String master = parts.group("master");
        if (nodes.get(0).scheme().endsWith("-sentinel") == (master == null)) {
            throw invalid();
        }
        return new Address(nodes, Integer.parseInt(Objects.requireNonNullElse(parts.group("database"), "0")), master);
    }

    boolean tls() {
        return nodes.get(0).scheme().startsWith("rediss");
    }

    /** One for a server or for all its sentinels, and one for each node of a cluster. */
    List<RedisURI> uris(Duration timeout, @Nullable String sentinelPassword) {
        if (master == null) {
            return nodes.stream().map(node -> loggedIn(builder(node, timeout))).toList();
        }
        RedisURI.Builder uri =
                RedisURI.builder().withSentinelMasterId(master).withSsl(tls()).withTimeout(timeout);
        for (ServerUrl node : nodes) {
            RedisURI.Builder sentinel = builder(node, timeout);
            uri.withSentinel(
                    (sentinelPassword == null ? sentinel : sentinel.withPassword(sentinelPassword.toCharArray()))
                            .build());
        }
        return List.of(loggedIn(uri));
    }

    private RedisURI loggedIn(RedisURI.Builder uri) {
        ServerUrl first = nodes.get(0);
        String user = Objects.requireNonNullElse(first.user(), "");
        if (!user.isEmpty() && !first.password().isEmpty()) {
            uri.withAuthentication(user, first.password());
        } else if (!user.isEmpty() || !first.password().isEmpty()) {
            // As redis-cli has it, one word before the @ is a password.
            uri.withPassword((user + first.password()).toCharArray());
        }
        return uri.withDatabase(database).build();
    }

    /** Leaves out the user and the password. */
    @Override
    public String toString() {
        String hosts =
                nodes.stream().map(node -> node.host() + ":" + node.port()).collect(Collectors.joining(","));
        return nodes.get(0).scheme() + "://" + hosts + (database == 0 ? "" : "/" + database)
                + (master == null ? "" : "#" + master);
    }

    private RedisURI.Builder builder(ServerUrl node, Duration timeout) {
        return RedisURI.Builder.redis(node.host(), node.port()).withSsl(tls()).withTimeout(timeout);
    }

    private static IllegalArgumentException invalid() {
        return new IllegalArgumentException(
                WHAT + " is not valid. Write redis://[user:password@]host[:port][/database],"
                        + " rediss:// for TLS, or redis-sentinel://host:port,host:port#master, and percent-encode the password.");
    }
}

package dev.afterword.bullmq;

import dev.afterword.AfterwordException;
import dev.afterword.support.Failures;
import dev.afterword.support.Texts;
import io.lettuce.core.RedisException;
import io.lettuce.core.RedisNoScriptException;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.cluster.api.sync.RedisClusterCommands;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.Transports;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Runs commands on a queue, and throws {@link AfterwordException} if that fails. After any failure it connects afresh,
 * which also finds the new master behind Sentinel or in a cluster. Thread-safe.
 */
final class Redis implements AutoCloseable {
    private static final String EVICTION = "EVICTION ";

    /** How long the I/O threads must have had no work before they stop, so that a failed connect can finish. */
    private static final int QUIET_MILLIS = 50;

    // The client's threads, shared by all that are open in this JVM.
    private static @Nullable ClientResources shared;
    private static int users;

    private final Server server;
    private final String name;
    private final ClientResources resources = acquire();
    private @Nullable RedisConnection connection;
    private boolean closed;

    Redis(Server server, String name) {
        this.server = server;
        this.name = name;
    }

    /** Whether the server answered, and is set up in a way that could lose jobs or hide them from Node. */
    static boolean isRefusal(AfterwordException failure) {
        return failure.getCause() == null;
    }

    Reply run(Script script, QueueKeys keys, Arguments arguments) {
        byte[][] values = arguments.toArray();
        return new Reply(call(keys, commands -> {
            try {
                return commands.<List<?>>evalsha(script.digest(), ScriptOutputType.MULTI, keys.fixed(), values);
            } catch (RedisNoScriptException e) {
                return commands.<List<?>>eval(script.source(), ScriptOutputType.MULTI, keys.fixed(), values);
            }
        }));
    }

    <T> T call(QueueKeys keys, Function<RedisClusterCommands<byte[], byte[]>, T> command) {
        RedisConnection used = null;
        try {
            used = connect();
            if (used.isCluster() && !keys.hasHashTag()) {
                throw new AfterwordException(server + " is a cluster, where " + keys
                        + " needs a hash tag. Use a prefix such as {bull}, in Node too.");
            }
            return command.apply(used.commands());
        } catch (RedisException e) {
            drop(used);
            throw failure(e);
        }
    }

    /** Throws unless the server can be reached and is fit to hold this queue. */
    void check(QueueKeys keys) {
        run(Script.CHECK, keys, new Arguments());
    }

    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            drop(connection);
            release();
        }
    }

    private synchronized RedisConnection connect() {
        if (closed) {
            throw new RedisException("The connection was closed");
        }
        if (connection == null || !connection.isOpen()) {
            drop(connection);
            connection = RedisConnection.open(server, resources, name);
        }
        return connection;
    }

    private synchronized void drop(@Nullable RedisConnection broken) {
        if (broken != null && broken.equals(connection)) {
            connection = null;
            broken.close();
        }
    }

    private AfterwordException failure(RedisException thrown) {
        Throwable root = Failures.root(thrown);
        String cause = Texts.line(Objects.requireNonNullElse(root.getMessage(), root.toString()));
        return cause.startsWith(EVICTION)
                ? new AfterwordException("Refusing " + server + ". " + cause.substring(EVICTION.length()))
                : new AfterwordException("Cannot use " + server + ": " + cause, thrown);
    }

    private static synchronized ClientResources acquire() {
        if (shared == null) {
            shared = ClientResources.create();
            // Lettuce stops the I/O threads with their last client. After a failed connect that is at once, and Netty
            // logs a stack trace if it still had a listener to call. This reference keeps the threads until release.
            var unused = shared.eventLoopGroupProvider().allocate(Transports.eventLoopGroupClass());
        }
        users++;
        return shared;
    }

    private static synchronized void release() {
        if (--users == 0 && shared != null) {
            shared.shutdown(QUIET_MILLIS, 2000, TimeUnit.MILLISECONDS).awaitUninterruptibly(2, TimeUnit.SECONDS);
            shared = null;
        }
    }
}

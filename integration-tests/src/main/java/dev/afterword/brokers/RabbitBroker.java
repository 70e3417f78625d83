package dev.afterword.brokers;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One RabbitMQ node with a port mapper of its own. Both end when this JVM does, as they watch their input. */
public final class RabbitBroker implements AutoCloseable {
    private static final String UNTIL_END_OF_INPUT = "epmd & read _; kill $!; wait";
    private static final Duration START = Duration.ofMinutes(3);

    private final Scratch scratch = new Scratch("rabbitmq");
    private final int[] ports = Scratch.ports(3);
    private final Path program;
    private final Process portMapper;
    private @Nullable Process server;

    private RabbitBroker(Path program) throws IOException {
        this.program = program;
        portMapper = command("sh", "-c", UNTIL_END_OF_INPUT).start();
    }

    /**
     * Starts it and waits until it listens.
     *
     * @param program the {@code rabbitmq-server} script, with {@code rabbitmqctl} beside it
     * @param settings more lines for {@code rabbitmq.conf}
     */
    public static RabbitBroker start(Path program, String... settings) throws IOException, InterruptedException {
        var broker = new RabbitBroker(program);
        try {
            Path folder = broker.scratch.folder;
            Files.writeString(folder.resolve("enabled_plugins"), "[].\n");
            Files.writeString(
                    folder.resolve("rabbitmq.conf"),
                    "listeners.tcp.default = 127.0.0.1:" + broker.port() + "\n" + String.join("\n", settings) + "\n");
            broker.resume();
            return broker;
        } catch (IOException | InterruptedException e) {
            broker.close();
            throw e;
        }
    }

    public int port() {
        return ports[0];
    }

    public String url() {
        return "amqp://guest:guest@127.0.0.1:" + port();
    }

    /** Runs {@code rabbitmqctl} against this node. */
    public void control(String... arguments) throws IOException, InterruptedException {
        ProcessBuilder control = command(program.resolveSibling("rabbitmqctl").toString());
        control.command().addAll(List.of(arguments));
        if (control.start().waitFor() != 0) {
            throw new IOException("rabbitmqctl failed: " + Files.readString(log()));
        }
    }

    /** Kills it with SIGKILL. */
    public synchronized void stop() {
        if (server != null) {
            server.destroyForcibly().onExit().join();
            server = null;
        }
    }

    /** Starts it again, on the same ports and data. */
    public synchronized void resume() throws IOException, InterruptedException {
        if (server != null) {
            return;
        }
        server = command(program.toString()).start();
        long deadline = System.nanoTime() + START.toNanos();
        while (!listens()) {
            if (server.waitFor(100, TimeUnit.MILLISECONDS) || System.nanoTime() - deadline > 0) {
                throw new IOException("RabbitMQ did not start: " + Files.readString(log()));
            }
        }
    }

    private boolean listens() {
        try (var socket = new Socket(InetAddress.getLoopbackAddress(), port())) {
            return socket.isConnected();
        } catch (IOException e) {
            return false;
        }
    }

    private Path log() {
        return scratch.folder.resolve("output.log");
    }

    private ProcessBuilder command(String... words) {
        var command = new ProcessBuilder(words)
                .directory(scratch.folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(Redirect.appendTo(log().toFile()));
        String folder = scratch.folder.toString();
        String onLoopback = "-kernel inet_dist_use_interface {127,0,0,1}";
        Map<String, String> environment = command.environment();
        environment.put("HOME", folder);
        environment.put("ERL_EPMD_ADDRESS", "127.0.0.1");
        environment.put("ERL_EPMD_PORT", Integer.toString(ports[1]));
        environment.put("RABBITMQ_DIST_PORT", Integer.toString(ports[2]));
        environment.put("RABBITMQ_NODENAME", "afterword@localhost");
        environment.put("RABBITMQ_CONF_ENV_FILE", folder + "/rabbitmq-env.conf");
        environment.put("RABBITMQ_CONFIG_FILE", folder + "/rabbitmq.conf");
        environment.put("RABBITMQ_ADVANCED_CONFIG_FILE", folder + "/advanced.config");
        environment.put("RABBITMQ_ENABLED_PLUGINS_FILE", folder + "/enabled_plugins");
        environment.put("RABBITMQ_MNESIA_BASE", folder + "/data");
        environment.put("RABBITMQ_LOG_BASE", folder + "/log");
        // The script then becomes the Erlang process, whose shell ends it at the end of input.
        environment.put("RABBITMQ_ALLOW_INPUT", "true");
        environment.put("RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS", "+sbwt none +sbwtdcpu none +sbwtdio none " + onLoopback);
        environment.put("RABBITMQ_CTL_ERL_ARGS", onLoopback);
        return command;
    }

    @Override
    public void close() throws IOException {
        stop();
        portMapper.getOutputStream().close();
        portMapper.onExit().join();
        scratch.close();
    }
}

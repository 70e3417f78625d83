package dev.afterword.cli;

import dev.afterword.Capture;
import dev.afterword.config.ConfigException;
import dev.afterword.config.Secret;
import dev.afterword.config.relay.CaptureConfig;
import java.util.HashMap;
import picocli.CommandLine.Command;

@Command(name = "capture", synopsisSubcommandLabel = "COMMAND", description = "Manage the capture of a table.")
final class CaptureCommand {
    static Capture capture(CaptureConfig config, DatabaseUrl outbox) {
        DatabaseUrl source = config.url() == null ? outbox : source(config.url());
        return config.from(source::jdbcForRotation);
    }

    static DatabaseUrl source(Secret url) {
        try {
            // The TLS variables hold for every server, but the password is that of the outbox's database.
            var environment = new HashMap<>(System.getenv());
            environment.remove("PGPASSWORD");
            return DatabaseUrl.parse(url.reveal(), environment);
        } catch (IllegalArgumentException e) {
            throw new ConfigException("capture.url", String.valueOf(e.getMessage()));
        }
    }

    @Command(name = "remove", description = "Give up the capture in --config, and drop its slot and publication.")
    static final class Remove extends DatabaseCommand {
        Remove(SharedOptions shared) {
            super(shared);
        }

        @Override
        int run(Session session) {
            CaptureConfig config = session.settings().capture();
            if (config == null) {
                throw new IllegalArgumentException("Give --config with a file that has the `capture` to remove");
            }
            terminal.line(
                    session.outbox().removeCapture(capture(config, shared.database()))
                            ? (config.mark() == null
                                            ? "Removed the slot and the publication of "
                                            : "Removed the capture of ")
                                    + config.table() + "."
                            : config.table() + " has no capture to remove.");
            return Main.FINE;
        }
    }
}

package dev.afterword.cli;

import dev.afterword.AfterwordException;
import dev.afterword.Draft;
import dev.afterword.Message;
import dev.afterword.Outbox;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "stage", description = "Stage one JSON value, or JSON Lines, in one transaction; print the ids.")
sealed class StageCommand extends DatabaseCommand {
    private static final int BATCH_MESSAGES = 5000;
    private static final int BATCH_BYTES = 2 << 20;
    private static final Pattern AT_LINE = Pattern.compile("at line (\\d+)");

    @Parameters(index = "0", paramLabel = "NAME", description = "The queue's name; for publish, the topic's.")
    String queue = "";

    @Parameters(index = "1", arity = "0..1", paramLabel = "FILE", description = "Default, or -: stdin.")
    String file = "-";

    @Option(names = "--key", paramLabel = "KEY", description = "Deliver in order with the other messages of this key.")
    @Nullable
    String key;

    @Option(
            names = "--dedupe-key",
            paramLabel = "KEY",
            description = "For one message: a repeat stages nothing, and prints the first id.")
    @Nullable
    String dedupeKey;

    @Option(names = "--tenant", paramLabel = "TENANT", description = "The customer that the messages belong to.")
    @Nullable
    String tenant;

    @Option(
            names = "--replace-key",
            paramLabel = "KEY",
            description = "For one message: it replaces the waiting message that has this key.")
    @Nullable
    String replaceKey;

    @Option(names = "--keep-due", description = "With --replace-key: due no later than the message that it replaces.")
    boolean keepDue;

    @Option(names = "--priority", paramLabel = "N", description = "Higher goes first. Default: 0.")
    int priority;

    @Option(names = "--delay", paramLabel = "DURATION", description = "Not before this long from now.")
    @Nullable
    Duration delay;

    @Option(
            names = "--deliver-at",
            paramLabel = "TIME",
            converter = Arguments.Time.class,
            description = "Not before this time.")
    @Nullable
    Instant deliverAt;

    @Option(names = "--header", paramLabel = "NAME=VALUE", description = "A header to send on; may be repeated.")
    Map<String, String> headers = new LinkedHashMap<>();

    @Option(
            names = "--content-type",
            paramLabel = "TYPE",
            description = "Stage the whole input, as it is, as one message of this type.")
    @Nullable
    String contentType;

    @Option(names = "--json", description = "Print JSON.")
    boolean json;

    StageCommand(SharedOptions shared) {
        super(shared);
    }

    /** The same command for a topic. */
    @Command(name = "publish", description = "As stage, but to a topic: each subscribed queue gets the messages.")
    static final class Publish extends StageCommand {
        Publish(SharedOptions shared) {
            super(shared);
        }

        @Override
        boolean published() {
            return true;
        }
    }

    boolean published() {
        return false;
    }

    @Override
    int run(Session session) throws IOException {
        if (delay != null && deliverAt != null) {
            throw new IllegalArgumentException("Give --delay or --deliver-at, not both");
        }
        if (keepDue && replaceKey == null) {
            throw new IllegalArgumentException("--keep-due needs --replace-key");
        }
        // Wrong options are refused before any input is read.
        draft(new byte[0]);
        try (InputStream in = open();
                var ids = new IdSpool()) {
            session.outbox().inTransaction(tx -> stage(in, session.outbox(), tx, ids));
            try (BufferedReader staged = ids.read()) {
                if (json) {
                    new Json()
                            .with(published() ? "topic" : "queue", queue)
                            .with("messages", ids.count())
                            .with("ids", staged.lines())
                            .print(terminal);
                } else {
                    staged.transferTo(terminal.out());
                }
            }
        }
        return Main.FINE;
    }

    private InputStream open() throws IOException {
        if (file.equals("-")) {
            if (terminal.interactive()) {
                terminal.note("Reading JSON from the keyboard; Ctrl-D ends it.");
            }
            return terminal.in();
        }
        if (file.matches("(?s)[{\\[].*") && !Files.exists(Path.of(file))) {
            throw new IllegalArgumentException("FILE names a file. Pipe a value in: echo '{…}' | afterword "
                    + (published() ? "publish " : "stage ") + queue);
        }
        if (!Files.isReadable(Path.of(file)) || Files.isDirectory(Path.of(file))) {
            throw new IllegalArgumentException(file
                    + (Files.exists(Path.of(file)) ? " is not a file that this user may read" : " does not exist"));
        }
        return Files.newInputStream(Path.of(file));
    }

    private void stage(InputStream in, Outbox outbox, Connection tx, IdSpool ids) throws IOException {
        try {
            if (contentType != null) {
                byte[] whole = in.readNBytes(Lines.MOST_BYTES);
                if (whole.length == Lines.MOST_BYTES) {
                    throw new AfterwordException("it is over a payload's limit of 8 MiB");
                }
                ids.add(stageBatch(outbox, tx, List.of(new JsonInput.Payload(whole, 1))));
            } else {
                stageJson(new JsonInput(in), outbox, tx, ids);
            }
        } catch (CharacterCodingException e) {
            throw nothingStaged("it is not in the encoding that its byte-order mark names", e);
        } catch (AfterwordException e) {
            throw nothingStaged(String.valueOf(e.getMessage()), e);
        }
    }

    private void stageJson(JsonInput input, Outbox outbox, Connection tx, IdSpool ids) throws IOException {
        var batch = new ArrayList<JsonInput.Payload>();
        long bytes = 0;
        try (var progress = new Progress(terminal, "Read")) {
            for (JsonInput.Payload next = input.next(); next != null; next = input.next()) {
                if ((dedupeKey != null || replaceKey != null) && ids.count() + batch.size() > 0) {
                    throw new IllegalArgumentException(
                            dedupeKey != null
                                    ? "--dedupe-key is for one message; of these, it would drop all but the first"
                                    : "--replace-key is for one message; of these, it would drop all but the last");
                }
                batch.add(next);
                bytes += next.bytes().length;
                if (bytes >= BATCH_BYTES || batch.size() == BATCH_MESSAGES) {
                    ids.add(stageBatch(outbox, tx, batch));
                    progress.accept(ids.count());
                    batch.clear();
                    bytes = 0;
                }
            }
        }
        if (!batch.isEmpty()) {
            ids.add(stageBatch(outbox, tx, batch));
        } else if (ids.count() == 0) {
            throw new AfterwordException("it is empty");
        }
    }

    private List<UUID> stageBatch(Outbox outbox, Connection tx, List<JsonInput.Payload> batch) {
        try {
            return outbox.stageAll(
                    tx, batch.stream().map(payload -> draft(payload.bytes())).toList());
        } catch (IllegalArgumentException e) {
            // A refusal leaves the transaction usable, so halving finds the line. All of it is then rolled back.
            if (batch.size() > 1) {
                stageBatch(outbox, tx, batch.subList(0, batch.size() / 2));
                stageBatch(outbox, tx, batch.subList(batch.size() / 2, batch.size()));
            }
            // Staging counts lines from the start of the payload.
            long first = batch.get(0).line();
            String problem = AT_LINE.matcher(String.valueOf(e.getMessage()))
                    .replaceFirst(at -> "at line " + (first - 1 + Long.parseLong(at.group(1))));
            throw new AfterwordException("line " + first + ": " + problem, e);
        }
    }

    private Draft draft(byte[] payload) {
        return new Draft(
                queue,
                payload,
                Objects.requireNonNullElse(contentType, Message.JSON),
                headers,
                key,
                dedupeKey,
                priority,
                deliverAt,
                delay,
                published(),
                tenant,
                replaceKey,
                keepDue);
    }

    private AfterwordException nothingStaged(String why, Exception cause) {
        return new AfterwordException(
                "Nothing was staged from " + (file.equals("-") ? "stdin" : file) + ": " + why, cause);
    }
}

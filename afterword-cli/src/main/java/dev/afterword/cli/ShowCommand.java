package dev.afterword.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.afterword.AfterwordException;
import dev.afterword.admin.StoredMessage;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Base64;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "show", description = "Show one message, its failed attempts, and why it is not delivered yet.")
final class ShowCommand extends DatabaseCommand {
    private static final int SHOWN_CHARACTERS = 4000;

    @Parameters(paramLabel = "ID", description = "The message's id.")
    @Nullable
    UUID id;

    @Option(names = "--json", description = "Print JSON, with the whole payload.")
    boolean json;

    ShowCommand(SharedOptions shared) {
        super(shared);
    }

    /** The fields are named as in the SQL view. */
    static Json json(StoredMessage message) {
        return new Json()
                .with("id", message.id())
                .with("queue", message.queue())
                .with("key", message.key())
                .with("priority", message.priority())
                .with("status", message.status())
                .with("attempts", message.attempts())
                .with("created_at", message.stagedAt())
                .with("finished_at", message.finishedAt())
                .with("last_status_code", message.lastStatusCode())
                .with("error_message", message.error());
    }

    @Override
    int run(Session session) {
        StoredMessage.Details details = session.admin()
                .show(requireNonNull(id))
                .orElseThrow(() -> new AfterwordException("There is no message " + id
                        + ". Its transaction did not commit, or it was sent and has been pruned."));
        if (json) {
            printJson(details);
        } else {
            print(details);
        }
        return Main.FINE;
    }

    private void printJson(StoredMessage.Details details) {
        byte[] payload = details.content().payload();
        Optional<String> text = text(payload);
        json(details.message())
                .with("why", details.why())
                .with("behind", details.behind())
                .with("content_type", details.content().contentType())
                .with("headers", new TreeMap<>(details.content().headers()))
                .with(
                        text.isPresent() ? "payload" : "payload_base64",
                        text.orElseGet(() -> Base64.getEncoder().encodeToString(payload)))
                .with(
                        "failures",
                        details.failures().stream()
                                .map(failure -> new Json()
                                        .with("at", failure.at())
                                        .with("attempt", failure.attempt())
                                        .with("status_code", failure.statusCode())
                                        .with("error_message", failure.error())))
                .print(terminal);
    }

    private void print(StoredMessage.Details details) {
        StoredMessage message = details.message();
        terminal.line(details.why());
        terminal.line("");
        var facts = new Table()
                .row("Id", message.id())
                .row("Queue", message.queue())
                .row("Status", message.status())
                .row("Key", message.key())
                .row("Priority", String.valueOf(message.priority()))
                .row("Attempts", String.valueOf(message.attempts()))
                .row("Staged", message.stagedAt())
                .row("Finished", message.finishedAt())
                .row("Content type", details.content().contentType());
        new TreeMap<>(details.content().headers()).forEach((name, value) -> facts.row("Header", name + ": " + value));
        facts.print(terminal);
        terminal.line("");
        printPayload(details.content().payload());
        if (!details.failures().isEmpty()) {
            var failures = new Table("ATTEMPT", "FAILED", "STATUS", "ERROR");
            details.failures()
                    .forEach(failure ->
                            failures.row(failure.attempt(), failure.at(), failure.statusCode(), failure.error()));
            terminal.line("");
            failures.print(terminal);
        }
    }

    private void printPayload(byte[] payload) {
        String text = text(payload).orElse("");
        // Indented, so that no payload can pass for a line of the report.
        text.substring(0, Math.min(text.length(), SHOWN_CHARACTERS))
                .lines()
                .forEach(line -> terminal.line("  " + line));
        if (text.isEmpty() || text.length() > SHOWN_CHARACTERS) {
            terminal.line("The payload has " + Terminal.count(payload.length, "byte") + "; --json prints it whole.");
        }
    }

    private static Optional<String> text(byte[] payload) {
        try {
            return Optional.of(
                    UTF_8.newDecoder().decode(ByteBuffer.wrap(payload)).toString());
        } catch (CharacterCodingException e) {
            return Optional.empty();
        }
    }
}

package dev.afterword.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.afterword.AfterwordException;
import dev.afterword.Message;
import dev.afterword.admin.StoredMessage;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "show", description = "Show one message, its failed attempts, and why it is not delivered yet.")
final class ShowCommand extends DatabaseCommand {
    private static final int SHOWN_CHARACTERS = 4000;

    @Parameters(paramLabel = "ID", description = "The message's id, or that of its row in your own table.")
    @Nullable
    String id;

    @Option(names = "--json", description = "Print JSON, with the whole payload.")
    boolean json;

    ShowCommand(SharedOptions shared) {
        super(shared);
    }

    /** The fields are named as in the SQL view. */
    static Json json(StoredMessage message) {
        return new Json()
                .with("id", message.id())
                .with("row_id", message.rowId())
                .with("queue", message.queue().isEmpty() && message.topic() != null ? null : message.queue())
                .with("topic", message.topic())
                .with("tenant", message.tenant())
                .with("key", message.key())
                .with("priority", message.priority())
                .with("status", message.status())
                .with("held", message.held())
                .with("holds", message.holds())
                .with("attempts", message.attempts())
                .with("created_at", message.stagedAt())
                .with("finished_at", message.finishedAt())
                .with("last_status_code", message.lastStatusCode())
                .with("error_message", message.error());
    }

    @Override
    int run(Session session) {
        List<StoredMessage.Details> fates =
                session.admin().showAll(session.admin().messageId(requireNonNull(id)));
        if (fates.isEmpty()) {
            throw new AfterwordException("There is no message " + id
                    + ". Its transaction did not commit, or it was sent and has been pruned.");
        }
        if (json) {
            printJson(fates);
        } else {
            print(fates);
        }
        return Main.FINE;
    }

    /** The status in words, where the bare one would mislead. */
    static String state(StoredMessage message, StoredMessage.Job job) {
        if (job.failure() != null || job.unknown() != null) {
            return message.status() + (job.failure() != null ? ", job failed" : ", job unknown");
        }
        return message.status() + (message.held() ? ", held" : "");
    }

    private static Json json(StoredMessage.Details fate) {
        return json(fate.message())
                .with("why", fate.why())
                .with("behind", fate.behind())
                .with(
                        "failures",
                        fate.failures().stream()
                                .map(failure -> new Json()
                                        .with("at", failure.at())
                                        .with("attempt", failure.attempt())
                                        .with("status_code", failure.statusCode())
                                        .with("error_message", failure.error())));
    }

    private void printJson(List<StoredMessage.Details> fates) {
        Message<byte[]> content = fates.get(0).content();
        Optional<String> text = text(content.payload());
        json(fates.get(0))
                .with("content_type", content.contentType())
                .with("headers", new TreeMap<>(content.headers()))
                .with(
                        text.isPresent() ? "payload" : "payload_base64",
                        text.orElseGet(() -> Base64.getEncoder().encodeToString(content.payload())))
                .with(
                        "queues",
                        fates.stream()
                                .filter(fate -> !fate.message().queue().isEmpty())
                                .map(ShowCommand::json))
                .print(terminal);
    }

    private void print(List<StoredMessage.Details> fates) {
        boolean several = fates.size() > 1;
        fates.forEach(fate -> terminal.line((several ? fate.message().queue() + ": " : "") + fate.why()));
        terminal.line("");
        StoredMessage message = fates.get(0).message();
        Message<byte[]> content = fates.get(0).content();
        var facts = new Table().row("Id", message.id());
        if (message.topic() != null) {
            facts.row("Topic", message.topic());
        }
        if (!several) {
            facts.row("Queue", message.queue().isEmpty() ? null : message.queue())
                    .row("Status", state(message, fates.get(0).job()))
                    .row("Attempts", String.valueOf(message.attempts()))
                    .row("Finished", message.finishedAt());
        }
        facts.row("Key", message.key())
                .row("Tenant", message.tenant())
                .row("Priority", String.valueOf(message.priority()))
                .row("Staged", message.stagedAt())
                .row("Content type", content.contentType());
        new TreeMap<>(content.headers()).forEach((name, value) -> facts.row("Header", name + ": " + value));
        facts.print(terminal);
        terminal.line("");
        printPayload(content.payload());
        if (several) {
            printSubscribers(fates);
        }
        fates.stream().filter(fate -> !fate.failures().isEmpty()).forEach(fate -> printFailures(fate, several));
    }

    private void printSubscribers(List<StoredMessage.Details> fates) {
        var table = new Table("QUEUE", "STATUS", "ATTEMPTS", "FINISHED");
        for (StoredMessage.Details fate : fates) {
            StoredMessage message = fate.message();
            table.row(message.queue(), state(message, fate.job()), message.attempts(), message.finishedAt());
        }
        terminal.line("");
        table.print(terminal);
    }

    private void printFailures(StoredMessage.Details fate, boolean namingQueue) {
        var table =
                new Table("ATTEMPT", namingQueue ? "FAILED IN " + fate.message().queue() : "FAILED", "STATUS", "ERROR");
        fate.failures()
                .forEach(failure -> table.row(failure.attempt(), failure.at(), failure.statusCode(), failure.error()));
        terminal.line("");
        table.print(terminal);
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

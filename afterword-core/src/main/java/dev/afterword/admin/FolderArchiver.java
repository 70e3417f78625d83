package dev.afterword.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.afterword.Message;
import dev.afterword.internal.db.Json;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.UUID;
import java.util.zip.GZIPOutputStream;

/**
 * Writes each list of messages to a new file of gzipped JSON Lines. A file gets its name only once it is whole and on
 * disk, so a reader never sees a part of one, and any number of relays can share the folder.
 */
record FolderArchiver(Path folder) implements Archiver {
    private static final DateTimeFormatter NAME =
            DateTimeFormatter.ofPattern("uuuu-MM-dd/HHmmss.SSS").withZone(ZoneOffset.UTC);
    private static final int BUFFER_BYTES = 64 << 10;

    @Override
    public void archive(List<Message<byte[]>> messages) throws IOException {
        Path file = folder.toAbsolutePath().resolve(NAME.format(Instant.now()) + "-" + UUID.randomUUID() + ".jsonl.gz");
        Path partial = file.resolveSibling("." + file.getFileName() + ".partial");
        Path day = file.resolve("..").normalize();
        createDurably(day);
        try {
            write(messages, partial);
            Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(partial);
        }
        sync(day);
    }

    private static void write(List<Message<byte[]>> messages, Path file) throws IOException {
        try (var channel = FileChannel.open(file, CREATE_NEW, WRITE);
                var gzip = new GZIPOutputStream(Channels.newOutputStream(channel), BUFFER_BYTES);
                var json = Json.MAPPER.createGenerator(gzip).setRootValueSeparator(null)) {
            for (Message<byte[]> message : messages) {
                writeLine(message, json);
            }
            json.flush();
            gzip.finish();
            channel.force(true);
        }
    }

    private static void writeLine(Message<byte[]> message, JsonGenerator json) throws IOException {
        json.writeStartObject();
        json.writeStringField("id", message.id().toString());
        json.writeStringField("queue", message.queue().isEmpty() ? null : message.queue());
        json.writeStringField("topic", message.topic());
        json.writeStringField("tenant", message.tenant());
        json.writeStringField("key", message.key());
        json.writeNumberField("priority", message.priority());
        json.writeNumberField("attempts", message.attempt());
        json.writeStringField("created_at", message.stagedAt().toString());
        json.writeStringField("content_type", message.contentType());
        json.writeObjectField("headers", message.headers());
        json.writeObjectField("context", message.context());
        if (message.contentType().equals(Message.JSON) && Json.problemWith(message.payload()) == null) {
            // Copied as text, so that numbers keep every digit. In JSON a line break can only be white space.
            json.writeFieldName("payload");
            json.writeRawValue(
                    new String(message.payload(), UTF_8).replace('\n', ' ').replace('\r', ' '));
        } else {
            json.writeBinaryField("payload_base64", message.payload());
        }
        json.writeEndObject();
        json.writeRaw('\n');
    }

    /** A new folder survives a crash only once the folder that holds it has been synced. */
    private static void createDurably(Path path) throws IOException {
        Path parent = path.getParent();
        if (parent != null && !Files.isDirectory(path)) {
            createDurably(parent);
            Files.createDirectories(path);
            sync(parent);
        }
    }

    /** Windows cannot open a folder to sync it, and journals the names by itself. */
    private static void sync(Path directory) throws IOException {
        if (directory.getFileSystem().supportedFileAttributeViews().contains("posix")) {
            try (var channel = FileChannel.open(directory, READ)) {
                channel.force(true);
            }
        }
    }
}

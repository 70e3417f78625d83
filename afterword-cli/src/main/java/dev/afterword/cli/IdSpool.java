package dev.afterword.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.util.List;
import java.util.UUID;
import org.apache.commons.io.output.DeferredFileOutputStream;

/** Keeps ids until their transaction has committed: a few in memory, and many in a temporary file. */
final class IdSpool implements AutoCloseable {
    private final DeferredFileOutputStream spool = DeferredFileOutputStream.builder()
            .setThreshold(1 << 20)
            .setPrefix("afterword-ids")
            .get();
    private long count;

    void add(List<UUID> ids) throws IOException {
        var text = new StringBuilder();
        ids.forEach(id -> text.append(id).append('\n'));
        spool.write(text.toString().getBytes(UTF_8));
        count += ids.size();
    }

    long count() {
        return count;
    }

    /** Ends the adding. */
    BufferedReader read() throws IOException {
        spool.close();
        return new BufferedReader(new InputStreamReader(spool.toInputStream(), UTF_8));
    }

    @Override
    public void close() throws IOException {
        spool.close();
        if (!spool.isInMemory()) {
            Files.deleteIfExists(spool.getPath());
        }
    }
}

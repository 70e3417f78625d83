package dev.afterword.brokers;

import dev.afterword.localpostgres.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.kafka.common.utils.Utils;

/** A temporary folder, and free ports. */
final class Scratch implements AutoCloseable {
    final Path folder;

    Scratch(String name) throws IOException {
        folder = Files.createTempDirectory("afterword-" + name);
    }

    static int[] ports(int count) throws IOException {
        int[] ports = new int[count];
        for (int i = 0; i < count; i++) {
            ports[i] = Ports.reserve();
        }
        return ports;
    }

    @Override
    public void close() throws IOException {
        Utils.delete(folder.toFile());
    }
}

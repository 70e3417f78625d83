package dev.afterword.config.relay;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;

abstract class WithFile {
    static final String SECRET = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw";
    static final Map<String, String> ENVIRONMENT = Map.of(
            "URL", "http://127.0.0.1:9/hook", "SECRET", SECRET, "EMPTY", "", "N", "7", "TRICKY", "a: ${N} # \\1 $0");

    @TempDir
    Path folder;

    RelayConfig read(String yaml) throws IOException {
        return read(yaml.getBytes(UTF_8));
    }

    RelayConfig read(byte[] yaml) throws IOException {
        return ConfigFile.read(Files.write(folder.resolve("relay.yaml"), yaml), ENVIRONMENT)
                .config();
    }
}

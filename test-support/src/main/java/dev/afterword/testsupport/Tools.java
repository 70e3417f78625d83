package dev.afterword.testsupport;

import dev.afterword.localpostgres.Ports;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Assumptions;

/** Programs that tests need from the machine. {@code bin/test} provides them. */
public final class Tools {
    /** Ahead of Debian's wrappers on the PATH, which insist on the system's own user and folders. */
    private static final String RABBITMQ = "/usr/lib/rabbitmq/bin";

    private Tools() {}

    /** The root of this checkout. */
    public static Path checkout() {
        return Path.of(System.getProperty("afterword.checkout"));
    }

    /** Finds a program on the PATH, or else skips the test. */
    public static Path require(String program) {
        Optional<Path> found = Pattern.compile(File.pathSeparator)
                .splitAsStream(String.join(File.pathSeparator, RABBITMQ, System.getenv("PATH"), "/usr/sbin"))
                .map(folder -> Path.of(folder, program))
                .filter(Files::isExecutable)
                .findFirst();
        assumePresent(found.isPresent(), program);
        return found.orElseThrow();
    }

    /** The folder with all the programs of this major version of PostgreSQL, or else it skips the test. */
    public static Path postgres(int major) {
        Path programs = Path.of(System.getProperty("user.home"), ".cache/afterword/postgresql-" + major, "bin");
        assumePresent(Files.isExecutable(programs.resolve("pg_upgrade")), "PostgreSQL " + major + " with pg_upgrade");
        return programs;
    }

    /** Skips the test and names what is missing. Under {@code bin/test}, which skips nothing, it fails instead. */
    public static void assumePresent(boolean present, String what) {
        if (present) {
            return;
        }
        String reason = what + " is not installed; bin/test provides it";
        if (System.getenv("AFTERWORD_SKIP_NOTHING") != null) {
            throw new AssertionError(reason);
        }
        System.err.println("SKIPPED: " + reason);
        Assumptions.abort(reason);
    }

    public static int freePort() throws IOException {
        return Ports.reserve();
    }
}

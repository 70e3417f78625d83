package dev.afterword;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.afterword.testsupport.ChildProcess;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A relay with default settings delivers the largest payloads in a small heap. */
public class SmallHeapTest {
    @RegisterExtension
    final Fixture f = new Fixture();

    @ParameterizedTest
    @ValueSource(strings = {"-XX:+UseSerialGC", "-XX:+UseG1GC"})
    void largestPayloadsOnFourQueuesFitIn64Megabytes(String collector) throws IOException {
        f.db.execute("""
                select count(afterword.stage('big.' || n % 4, to_json(repeat('x', (8 << 20) - 2))))
                from generate_series(1, 12) n
                """);
        ChildProcess relay = f.db.closing(new ChildProcess(new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx64m",
                collector,
                "-XX:TieredStopAtLevel=1",
                "-XX:+ExitOnOutOfMemoryError",
                "-cp",
                System.getProperty("java.class.path"),
                SmallHeapTest.class.getName(),
                f.db.url())));

        await().until(() -> f.count("completed") == 12 || !relay.process().isAlive());
        assertThat(f.count("completed")).as(relay.output()).isEqualTo(12);
    }

    public static void main(String[] arguments) {
        var pool = new HikariDataSource();
        pool.setJdbcUrl(arguments[0]);
        Outbox.on(pool)
                .relay()
                .route(OutboxQueue.raw("big.*"), message -> Thread.sleep(200))
                .start();
    }
}

package dev.afterword.dashboard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.afterword.Draft;
import dev.afterword.Outbox;
import dev.afterword.Outcome;
import dev.afterword.destination.Destination;
import dev.afterword.testsupport.ChildProcess;
import dev.afterword.testsupport.Tools;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The dashboard after a long outage. */
class BacklogTest {
    @RegisterExtension
    final Shop shop = new Shop();

    /** A dashboard beside a relay, in a small heap. */
    static final class Instance {
        public static void main(String[] arguments) {
            var source = new HikariDataSource();
            source.setJdbcUrl(arguments[0]);
            Outbox outbox = Outbox.on(source);
            Destination down =
                    () -> batch -> batch.forEach(delivery -> delivery.complete(Outcome.unreachable("refused")));
            outbox.relay()
                    .route(Shop.queue("stuck"), down)
                    .route(Shop.queue("healthy"), message -> {})
                    .start();
            Dashboard.builder(outbox.admin())
                    .port(Integer.parseInt(arguments[1]))
                    .token(Shop.TOKEN)
                    .start();
            System.out.println("listening");
        }
    }

    @Test
    void everyPageAnswersInASmallHeapBesideAMillionWaitingAndAMillionSent() throws Exception {
        String stageLarge =
                "select afterword.stage(?, to_json(repeat('x', 1 << 20)), key => ?) from generate_series(1, 150)";
        Object large = shop.db.column(stageLarge, "dead", null).get(0);
        shop.drain("dead", new Outcome.Rejected("too large", 413));
        shop.db.execute(stageLarge, "stuck", "large");
        for (String queue : List.of("sent", "stuck")) {
            Draft draft = Shop.queue(queue).message("x");
            IntStream.range(0, 10).forEach(batch -> shop.stage(100_000, i -> draft));
        }
        shop.drain("sent", Outcome.delivered());
        int port = Tools.freePort();
        ChildProcess instance = shop.db.closing(ChildProcess.java(Instance.class, shop.db.url(), String.valueOf(port)));
        instance.awaitOutput("listening");
        UUID fresh = shop.stage(1, i -> Shop.queue("healthy").message("x")).get(0);

        for (var page : Map.of(
                        "/",
                        "1,000,150",
                        "/history",
                        "[[",
                        "/dead",
                        "too large",
                        "/confirm?change=replay&all=1",
                        "150 dead letters",
                        "/messages?q=large",
                        "The newest 100",
                        "/messages/" + large,
                        "cut short")
                .entrySet()) {
            assertThat(read(port, page.getKey())).contains(page.getValue()).hasSizeLessThan(200_000);
        }
        await().until(() -> read(port, "/messages/" + fresh).contains("It was delivered"));
        assertThat(instance.output()).doesNotContain("OutOfMemoryError");
    }

    private static String read(int port, String path) throws Exception {
        return Shop.ask(port, path, null, "Authorization", "Bearer " + Shop.TOKEN)
                .body();
    }
}

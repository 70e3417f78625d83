package dev.afterword.demo;

import static java.util.Objects.requireNonNull;

import dev.afterword.AfterwordException;
import dev.afterword.Outbox;
import dev.afterword.admin.Admin;
import dev.afterword.webhook.WebhookSecret;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/** The shop and the relay, each a process, with the printer and the customers, on an empty database. */
final class Business implements AutoCloseable {
    private static final String RELAY_YAML = """
            lease: 2s
            queues:
              order.print:
                webhook: {url: "${PRINT_URL}", secret: "${PRINT_SECRET}"}
                retry: {attempts: 4, initial: 200ms, max: 1s}
            """;
    private static final List<String> MENU = List.of("flat white", "sourdough", "cinnamon bun", "rye loaf");
    private static final long FIRST_ORDER = 1001;

    private final Consumer<String> say;
    private final Admin admin;
    private final Ledger ledger;
    private final Printer printer;
    private final Map<String, String> environment;
    private final String shopSecret = WebhookSecret.generate();
    private final HttpClient customers =
            HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();
    private final Map<Child.Role, Child> running = new ConcurrentHashMap<>();
    private final Path relayConfig;
    private @Nullable URI shop;
    private long nextOrder = FIRST_ORDER;

    Business(String url, DataSource database, Consumer<String> say) throws IOException, SQLException {
        this.say = say;
        Outbox outbox = Outbox.on(database);
        outbox.migrate();
        admin = outbox.admin().as("demo");
        ledger = new Ledger(database);
        String printSecret = WebhookSecret.generate();
        printer = new Printer(database, printSecret, this::inTurn);
        environment = Map.of(
                "AFTERWORD_URL",
                url,
                "SHOP_SECRET",
                shopSecret,
                "PRINT_URL",
                printer.address().toString(),
                "PRINT_SECRET",
                printSecret);
        relayConfig = Files.writeString(Files.createTempFile("afterword-demo", ".yaml"), RELAY_YAML);
    }

    Admin admin() {
        return admin;
    }

    Ledger ledger() {
        return ledger;
    }

    Printer printer() {
        return printer;
    }

    /** Starts whichever of the relay and the shop does not run. */
    void start() throws IOException {
        if (!running.containsKey(Child.Role.RELAY)) {
            start(Child.Role.RELAY, "relay", "--config", relayConfig.toString(), "--log-level", "error");
        }
        if (!running.containsKey(Child.Role.SHOP)) {
            shop = URI.create(start(Child.Role.SHOP).address());
        }
    }

    void kill(Child.Role role) {
        Child child = requireNonNull(running.remove(role));
        child.kill();
        tell(role, "is killed with SIGKILL (pid " + child.pid() + ")");
    }

    /** Sends the shop a signed order, and returns the id of the ticket that it staged. */
    synchronized UUID order() throws IOException, InterruptedException {
        long number = nextOrder++;
        byte[] body =
                JsonMapper.shared().writeValueAsBytes(new Shop.Order(number, MENU.get((int) (number % MENU.size()))));
        say.accept("customer sends a signed webhook for order " + number);
        HttpResponse<String> answer = customers.send(
                HttpRequest.newBuilder(requireNonNull(shop))
                        .header(Shop.SIGNATURE, Shop.sign(shopSecret, body))
                        .timeout(Drills.TIMEOUT)
                        .POST(HttpRequest.BodyPublishers.ofByteArray(body))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
        if (answer.statusCode() != 200) {
            throw new AfterwordException("the shop answered " + answer.statusCode() + ": " + answer.body());
        }
        tell(Child.Role.SHOP, "has committed order " + number + " together with message " + answer.body());
        return UUID.fromString(answer.body());
    }

    @Override
    public void close() throws IOException {
        running.values().forEach(Child::kill);
        printer.close();
        Files.deleteIfExists(relayConfig);
    }

    private Child start(Child.Role role, String... arguments) throws IOException {
        var child = new Child(role, environment, arguments);
        running.put(role, child);
        tell(role, "starts (pid " + child.pid() + ")");
        return child;
    }

    // The ticket can be printed before the shop's answer is in; the story tells the commit first.
    private synchronized void inTurn(String line) {
        say.accept(line);
    }

    private void tell(Child.Role role, String text) {
        say.accept(String.format(Locale.ROOT, "%-8s %s", role.name().toLowerCase(Locale.ROOT), text));
    }
}

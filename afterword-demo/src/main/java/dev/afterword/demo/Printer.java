package dev.afterword.demo;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.afterword.Inbox;
import dev.afterword.webhook.InvalidWebhookException;
import dev.afterword.webhook.WebhookVerifier;
import java.io.IOException;
import java.net.URI;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import javax.sql.DataSource;
import tools.jackson.databind.json.JsonMapper;

/** The receiver: it verifies each webhook's signature, and prints through the inbox. */
final class Printer implements AutoCloseable {
    static final String OUT_OF_PAPER = "Out of paper";

    private final DataSource database;
    private final Inbox inbox;
    private final WebhookVerifier verifier;
    private final Consumer<String> say;
    private final HttpServer server;
    private final AtomicReference<Interruption> interruption = new AtomicReference<>(Printer::answerOk);
    private volatile boolean hasPaper = true;

    /** Takes over between a print and its answer. */
    interface Interruption {
        void answer(HttpExchange exchange) throws IOException, SQLException;
    }

    Printer(DataSource database, String secret, Consumer<String> say) throws IOException {
        this.database = database;
        this.say = say;
        inbox = Inbox.on(database);
        verifier = WebhookVerifier.of(secret);
        server = Http.serve(this::receive);
    }

    static void answerOk(HttpExchange exchange) throws IOException {
        Http.answer(exchange, 200, "Printed");
    }

    URI address() {
        return Http.address(server);
    }

    void hasPaper(boolean value) {
        hasPaper = value;
    }

    void interruptNextAnswer(Interruption value) {
        interruption.set(value);
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private void receive(HttpExchange exchange) throws IOException {
        byte[] body = Http.body(exchange);
        try {
            String id = verifier.verify(exchange.getRequestHeaders()::getFirst, body);
            long order = JsonMapper.shared().readValue(body, Shop.Order.class).orderId();
            if (hasPaper) {
                print(id, order);
                interruption.getAndSet(Printer::answerOk).answer(exchange);
            } else {
                say.accept("printer  answers 500 for order " + order + ": " + OUT_OF_PAPER);
                Http.answer(exchange, 500, OUT_OF_PAPER);
            }
        } catch (InvalidWebhookException e) {
            Http.answer(exchange, 401, String.valueOf(e.getMessage()));
        } catch (SQLException e) {
            Http.answer(exchange, 500, "The ticket was not recorded");
        }
    }

    private void print(String id, long order) throws SQLException {
        try (Connection tx = database.getConnection()) {
            tx.setAutoCommit(false);
            boolean first = inbox.once(
                    tx, "printer", id, same -> Ledger.update(same, "insert into tickets values (?, ?)", order, id));
            if (!first) {
                Ledger.update(tx, "insert into duplicates values (?, ?)", order, id);
            }
            say.accept(
                    first
                            ? "printer  checks the signature, and prints the ticket for order " + order
                            : "printer  gets " + id + " again; its inbox knows the id, and nothing is printed");
            tx.commit();
        }
    }
}

package dev.afterword.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.afterword.testsupport.Manual;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The Java in the manual that is no whole program, and so cannot be run, at least compiles against today's API. */
class ManualFragmentsTest {
    /** What the fragments take for granted: the reader's own objects, and those from earlier on a page. */
    private static final String SURROUNDINGS = """
            import static java.nio.charset.StandardCharsets.UTF_8;
            import dev.afterword.*;
            import dev.afterword.admin.*;
            import dev.afterword.aws.*;
            import dev.afterword.bullmq.*;
            import dev.afterword.dashboard.*;
            import dev.afterword.kafka.*;
            import dev.afterword.rabbitmq.*;
            import dev.afterword.webhook.*;
            import java.net.URI;
            import java.sql.*;
            import java.time.*;
            import java.util.*;

            abstract class Fragments {
                record OrderPaid(long orderId) {}

                interface Application {
                    Object send(Object... what);
                    Object sendReceipt(long orderId);
                    Object refund(Object what);
                    boolean put(Object what);
                    void markPaid(Connection tx, long orderId);
                    void create(Connection tx, Object what);
                    java.io.InputStream getInputStream();
                    String getHeader(String name);
                    void setStatus(int status);
                }

                Application mailer, payments, index, orders, invoices, request, response;
                javax.sql.DataSource dataSource;
                Connection tx, connection;
                Outbox outbox;
                Inbox inbox;
                Relay relay;
                BullMq bull;
                OutboxQueue<OrderPaid> receipts, refunds, paid, shipped, emails, events;
                Topic<OrderPaid> orderPaid;
                OrderPaid event, order;
                Handler<OrderPaid> handler;
                Job<OrderPaid> receipt;
                String secret, apiKey, key, alertUrl, redisUrl, user, password, eventId, queue;
                io.micrometer.prometheusmetrics.PrometheusMeterRegistry registry;
                org.apache.kafka.clients.consumer.Consumer<String, String> consumer;
                com.rabbitmq.client.Channel channel;

                abstract Object send(Object... what);
                abstract String printJobFor(long orderId);
                abstract void print(Connection tx, byte[] ticket) throws SQLException;
                abstract void invoice(Connection tx, String order) throws SQLException;
            """;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "aws",
                "brokers",
                "bullmq",
                "capture",
                "dashboard",
                "endpoints",
                "inbox",
                "moving-from-node",
                "operations",
                "own-table",
                "relay",
                "retention",
                "webhooks"
            })
    void aPagesFragmentsCompile(String page, @TempDir Path folder) throws IOException {
        var source = new StringBuilder(SURROUNDINGS);
        var fragments = Manual.page("docs/" + page + ".md").blocks("java").stream()
                .filter(block -> !block.isProgram())
                .toList();
        assertThat(fragments).isNotEmpty();
        for (int i = 0; i < fragments.size(); i++) {
            source.append("void fragment%d() throws Exception {%n%s}%n"
                    .formatted(i, fragments.get(i).text()));
        }
        Path file = Files.writeString(folder.resolve("Fragments.java"), source.append('}'));
        var errors = new ByteArrayOutputStream();

        int exit = ToolProvider.getSystemJavaCompiler()
                .run(null, null, errors, "-proc:none", "-cp", System.getProperty("java.class.path"), file.toString());

        assertThat(exit).as(errors.toString(UTF_8)).isZero();
    }
}

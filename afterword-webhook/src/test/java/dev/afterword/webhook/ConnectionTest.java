package dev.afterword.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.afterword.Outcome;
import dev.afterword.destination.Sender;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ConnectionTest extends WithReceiver {
    @Test
    void connectionsAreReusedAfterSuccessesAndFailures() throws Exception {
        for (int i = 0; i < 40; i++) {
            receiver.answer(Receiver.reply(i % 2 == 0 ? 200 : 500, "hello".getBytes(UTF_8)));
            send(webhook);
        }
        assertThat(receiver.connections.get()).isLessThan(10);
    }

    @Test
    void aPooledConnectionThatTheReceiverDropsCostsNoAttempt() throws Exception {
        receiver.answer((request, socket) -> {
            if (request.number() > 1) {
                socket.close();
            }
            Receiver.status(200).answer(request, socket);
        });

        for (int i = 0; i < 20; i++) {
            assertThat(send(webhook)).isEqualTo(Outcome.delivered());
        }

        assertThat(receiver.requests).anyMatch(request -> request.number() > 1);
    }

    @Test
    void aMessageThatMakesTheReceiverHangUpSpendsAnAttemptAndIsSentAtMostTwice() throws Exception {
        webhook = Webhook.to(receiver.url() + "/k3y?t0k");
        send(webhook);

        var failure = failureOn((request, socket) -> socket.close());

        assertThat(failure.error()).contains("No reply from " + receiver.url()).doesNotContain("k3y", "t0k");
        assertThat(receiver.requests).hasSizeBetween(2, 3);
    }

    @Test
    void anAnswerThatIsNotHttpSpendsAnAttempt() throws Exception {
        var failure = failureOn((request, socket) -> Receiver.write(socket, "-ERR unknown command\r\n"));
        assertThat(failure.error()).contains("not HTTP").doesNotContain("/hook");
    }

    @Test
    void aClosedPortIsAnOutage() throws Exception {
        open(webhook).probe("orders");
        assertThat(receiver.requests).isEmpty();
        receiver.close();

        eventually(() -> send(webhook) instanceof Outcome.Unreachable unreachable
                && unreachable.error().startsWith("Cannot reach " + receiver.url() + ": ConnectException"));
        assertThatThrownBy(() -> open(webhook).probe("orders")).hasMessageContaining("Cannot reach " + receiver.url());
    }

    @Test
    void anAbandonedAttemptClosesItsSocketAndIsNotSentAgain() throws Exception {
        send(webhook);
        receiver.answer((request, socket) -> {});
        Sent sent = start(webhook, message("{}", Map.of()));
        eventually(() -> receiver.requests.size() == 2);

        sent.cancel.run();

        eventually(() -> receiver.ended.get() == 1);
        assertThat(receiver.requests).hasSize(2);
    }

    @Test
    void aHundredRoutesShareAFewThreadsThatEndWithTheLast() throws Exception {
        List<Sender> senders = IntStream.range(0, 100)
                .mapToObj(i -> Webhook.to(receiver.url() + "/" + i).open())
                .toList();
        assertThat(threads()).isBetween(1L, 10L);
        senders.subList(1, 100).forEach(Sender::close);

        var sent = new Sent(message("{}", Map.of()));
        senders.get(0).send(List.of(sent));
        assertThat(sent.outcome.get()).isEqualTo(Outcome.delivered());

        senders.get(0).close();
        eventually(() -> threads() == 0);
    }

    private static long threads() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("afterword-webhook"))
                .count();
    }
}

package dev.afterword.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.afterword.AfterwordException;
import dev.afterword.Message;
import dev.afterword.Outcome;
import dev.afterword.destination.Delivery;
import dev.afterword.destination.Sender;
import dev.afterword.support.Failures;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Posts a sample to an endpoint with no relay, so that a customer sees the reply at once. */
record SampleDelivery(Message<byte[]> message, CompletableFuture<Runnable> cancel) implements Delivery {
    private static final String TOPIC = "endpoint.test";
    private static final int TIMEOUT_SECONDS = 15;

    static Endpoint.Attempt send(EndpointSettings settings, StoredEndpoint row) throws InterruptedException {
        byte[] body = ("{\"type\":\"" + TOPIC + "\",\"endpoint\":\"" + row.name() + "\"}").getBytes(UTF_8);
        var message = new Message<>(
                UUID.randomUUID(),
                row.queue(),
                null,
                0,
                body,
                Message.JSON,
                Map.of(),
                Instant.now(),
                1,
                false,
                TOPIC,
                row.tenant());
        var sample = new SampleDelivery(message, new CompletableFuture<>());
        var reply = new CompletableFuture<Endpoint.Attempt>();
        var observed = new ObservedDelivery(sample, message, reply::complete);
        EndpointSecrets secrets = row.secrets(settings.keys());
        try (Sender sender = settings.webhook(secrets, secrets.signsTwice()).open()) {
            sender.send(List.of(observed));
            return reply.get(TIMEOUT_SECONDS, TimeUnit.SECONDS);
        } catch (TimeoutException e) {
            observed.complete(Outcome.retry("No reply within " + TIMEOUT_SECONDS + "s"));
            return reply.join();
        } catch (InterruptedException e) {
            throw e;
        } catch (Exception e) {
            throw new AfterwordException("The sample could not be sent: " + Failures.describe(e), e);
        } finally {
            sample.cancel.getNow(() -> {}).run();
        }
    }

    @Override
    public void complete(Outcome outcome) {
        // The line for the delivery log already says all that the caller needs.
    }

    @Override
    public void onAbandoned(Runnable action) {
        cancel.obtrudeValue(action);
    }
}

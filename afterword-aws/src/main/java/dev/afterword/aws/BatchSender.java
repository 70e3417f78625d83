package dev.afterword.aws;

import dev.afterword.AfterwordException;
import dev.afterword.Outcome;
import dev.afterword.destination.Capacity;
import dev.afterword.destination.Delivery;
import dev.afterword.destination.Sender;
import dev.afterword.support.Failures;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.SdkException;

/** The sender of both services. It packs messages into requests within their limits, and settles each entry alone. */
final class BatchSender implements Sender {
    private static final int MOST_ENTRIES = 10;

    /** A request takes tens of milliseconds, so the rate comes from running many at once. The SDK's pool holds 50. */
    private static final int REQUESTS_AT_ONCE = 32;

    private static final Capacity CAPACITY =
            new Capacity(REQUESTS_AT_ONCE * MOST_ENTRIES, MOST_ENTRIES, REQUESTS_AT_ONCE, Duration.ofSeconds(60));
    private static final int MOST_BYTES = 1 << 20;
    private static final int BAD_REQUEST = 400;
    private static final int CONTENT_TOO_LARGE = 413;

    /** The error codes that blame the message itself, so that no retry can help. */
    private static final Pattern INVALID_MESSAGE = Pattern.compile(
            ".*(BatchRequestTooLong|InvalidMessageContents|InvalidParameter(Value)?|ParameterValueInvalid)");

    /** The error codes that come with status 400 and blame the queue, the credentials or the encryption key. */
    private static final Pattern INVALID_ROUTE =
            Pattern.compile("(?i)NonExistent|DoesNotExist|AccessDenied|Authoriz|Security|Token|Signature|Kms");

    private final BatchApi api;
    private final String name;

    BatchSender(BatchApi api, String name) {
        this.api = api;
        this.name = name;
    }

    @Override
    public Capacity capacity() {
        return CAPACITY;
    }

    @Override
    public void send(List<Delivery> batch) {
        try {
            var request = new ArrayList<Entry>();
            int bytes = 0;
            for (Delivery delivery : batch) {
                Entry entry = Entry.of(delivery);
                if (entry.body().isEmpty() || entry.bytes() > MOST_BYTES) {
                    delivery.complete(Outcome.rejected(
                            cannotSend("a message needs a payload, and may have 1 MiB with its attributes")));
                    continue;
                }
                if (request.size() == MOST_ENTRIES || bytes + entry.bytes() > api.batchBytes()) {
                    sendRequest(request);
                    request.clear();
                    bytes = 0;
                }
                request.add(entry);
                bytes += entry.bytes();
            }
            sendRequest(request);
        } catch (SdkException e) {
            // Only a delivery's first outcome counts, so this leaves those alone that an earlier request settled.
            Outcome outcome = outcomeOf(e);
            batch.forEach(delivery -> delivery.complete(outcome));
        }
    }

    private void sendRequest(List<Entry> entries) {
        if (entries.isEmpty()) {
            return;
        }
        try {
            for (BatchApi.Result result : api.send(entries)) {
                entries.get(Integer.parseInt(result.id())).delivery().complete(outcomeOf(result));
            }
        } catch (AwsServiceException e) {
            if (e.statusCode() != CONTENT_TOO_LARGE
                    && !blamesMessage(e.awsErrorDetails().errorCode())) {
                throw e;
            }
            if (entries.size() == 1) {
                entries.get(0).delivery().complete(Outcome.rejected(cannotSend(e)));
            } else {
                // The error does not say which entry is at fault.
                entries.forEach(entry -> sendRequest(List.of(entry)));
            }
        }
    }

    private Outcome outcomeOf(SdkException failure) {
        if (failure instanceof AwsServiceException refusal) {
            String code = String.valueOf(refusal.awsErrorDetails().errorCode());
            // An unknown 400 may be one message's fault. As an outage, that message would stop the queue for ever.
            if (refusal.isThrottlingException()
                    || (refusal.statusCode() == BAD_REQUEST
                            && !INVALID_ROUTE.matcher(code).find())) {
                return new Outcome.Retry(
                        cannotSend(failure), refusal.statusCode(), null, refusal.isThrottlingException());
            }
        }
        return Outcome.unreachable(cannotSend(failure));
    }

    private Outcome outcomeOf(BatchApi.Result result) {
        if (result.code() == null) {
            return Outcome.delivered();
        }
        String error = cannotSend(result.code() + (result.text() == null ? "" : ": " + result.text()));
        return blamesMessage(result.code()) ? Outcome.rejected(error) : Outcome.retry(error);
    }

    private static boolean blamesMessage(@Nullable String code) {
        return code != null && INVALID_MESSAGE.matcher(code).matches();
    }

    private String cannotSend(SdkException failure) {
        return cannotSend(Failures.describe(failure));
    }

    private String cannotSend(String cause) {
        return "Cannot send to " + name + ": " + cause;
    }

    @Override
    public void probe(String queue) {
        try {
            api.probe();
        } catch (SdkException e) {
            throw new AfterwordException(cannotSend(e), e);
        }
    }

    @Override
    public void close() {
        api.close();
    }
}

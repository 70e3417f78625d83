package dev.afterword.bench.contenders;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.afterword.aws.Sqs;
import dev.afterword.bench.harness.Arrivals;
import dev.afterword.destination.Destination;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.elasticmq.rest.sqs.SQSRestServer;
import org.elasticmq.rest.sqs.SQSRestServerBuilder;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.MessageAttributeValue;
import software.amazon.awssdk.services.sqs.model.SendMessageBatchRequestEntry;

/** A standard queue in ElasticMQ, which stands in for SQS on the loopback address. Backlogs are whole batches. */
public final class SqsQueue implements Broker {
    private static final AwsCredentialsProvider DUMMY =
            StaticCredentialsProvider.create(AwsBasicCredentials.create("dummy", "dummy"));
    private static final int BATCH = 10;
    /** As many as a relay makes by default. */
    private static final int REQUESTS_AT_ONCE = 32;

    private final ExecutorService senders = Executors.newFixedThreadPool(REQUESTS_AT_ONCE);
    private final SQSRestServer server =
            SQSRestServerBuilder.withInterface("127.0.0.1").withDynamicPort().start();
    private final String endpoint =
            "http://127.0.0.1:" + server.waitUntilStarted().localAddress().getPort();
    private final SqsClient client;
    private final String url;

    public SqsQueue() {
        System.setProperty("aws.disableEc2Metadata", "true");
        client = SqsClient.builder()
                .endpointOverride(URI.create(endpoint))
                .region(Region.EU_WEST_1)
                .credentialsProvider(DUMMY)
                .build();
        url = client.createQueue(queue -> queue.queueName("bench")).queueUrl();
    }

    @Override
    public Destination destination() {
        return Sqs.to(url).endpoint(endpoint).region(Region.EU_WEST_1.id()).credentials(DUMMY);
    }

    @Override
    public BareClient.Sending client() {
        var batch = new ArrayList<SendMessageBatchRequestEntry>();
        return (payload, id, arrivals) -> {
            var attribute = MessageAttributeValue.builder().dataType("String").stringValue(id);
            batch.add(SendMessageBatchRequestEntry.builder()
                    .id(id)
                    .messageBody(new String(payload, UTF_8))
                    .messageAttributes(Map.of("id", attribute.build()))
                    .build());
            if (batch.size() == BATCH) {
                List<SendMessageBatchRequestEntry> entries = List.copyOf(batch);
                batch.clear();
                senders.execute(() -> {
                    client.sendMessageBatch(request -> request.queueUrl(url).entries(entries));
                    entries.forEach(entry -> arrivals.record(entry.messageBody().getBytes(UTF_8)));
                });
            }
        };
    }

    @Override
    public void readBack(Arrivals stored, int total) throws Exception {
        for (int read = 0; read < total; read += BATCH) {
            client.receiveMessage(request ->
                            request.queueUrl(url).maxNumberOfMessages(BATCH).visibilityTimeout(3600))
                    .messages()
                    .forEach(message -> stored.record(message.body().getBytes(UTF_8)));
        }
        stored.await(total);
    }

    @Override
    public void stop() {
        senders.shutdown();
        client.close();
        server.stopAndWait();
    }
}

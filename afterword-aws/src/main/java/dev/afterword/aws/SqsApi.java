package dev.afterword.aws;

import java.util.HashMap;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.MessageAttributeValue;
import software.amazon.awssdk.services.sqs.model.QueueAttributeName;
import software.amazon.awssdk.services.sqs.model.SendMessageBatchRequestEntry;

/** Sends entries to one SQS queue through the SDK's client. */
record SqsApi(SqsClient client, String queueUrl) implements BatchApi {
    @Override
    public int batchBytes() {
        return 1 << 20;
    }

    @Override
    public List<Result> send(List<Entry> entries) {
        List<SendMessageBatchRequestEntry> batch = IntStream.range(0, entries.size())
                .mapToObj(id -> convert(id, entries.get(id)))
                .toList();
        var reply =
                client.sendMessageBatch(request -> request.queueUrl(queueUrl).entries(batch));
        return Stream.concat(
                        reply.successful().stream().map(sent -> new Result(sent.id(), null, null)),
                        reply.failed().stream()
                                .map(failed ->
                                        new Result(failed.id(), String.valueOf(failed.code()), failed.message())))
                .toList();
    }

    private SendMessageBatchRequestEntry convert(int id, Entry entry) {
        var attributes = new HashMap<String, MessageAttributeValue>();
        entry.attributes()
                .forEach((name, value) -> attributes.put(
                        name,
                        MessageAttributeValue.builder()
                                .dataType(Entry.STRING)
                                .stringValue(value)
                                .build()));
        var converted = SendMessageBatchRequestEntry.builder()
                .id(Integer.toString(id))
                .messageBody(entry.body())
                .messageAttributes(attributes);
        if (queueUrl.endsWith(".fifo")) {
            converted.messageGroupId(entry.groupId()).messageDeduplicationId(entry.deduplicationId());
        }
        return converted.build();
    }

    @Override
    public void probe() {
        client.getQueueAttributes(request -> request.queueUrl(queueUrl).attributeNames(QueueAttributeName.QUEUE_ARN));
    }

    @Override
    public void close() {
        client.close();
    }
}

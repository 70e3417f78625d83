package dev.afterword.aws;

import java.util.HashMap;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import software.amazon.awssdk.services.sns.SnsClient;
import software.amazon.awssdk.services.sns.model.MessageAttributeValue;
import software.amazon.awssdk.services.sns.model.PublishBatchRequestEntry;

/** Sends entries to one SNS topic through the SDK's client. */
record SnsApi(SnsClient client, String topicArn) implements BatchApi {
    @Override
    public int batchBytes() {
        return 256 << 10;
    }

    @Override
    public List<Result> send(List<Entry> entries) {
        List<PublishBatchRequestEntry> batch = IntStream.range(0, entries.size())
                .mapToObj(id -> convert(id, entries.get(id)))
                .toList();
        var reply = client.publishBatch(request -> request.topicArn(topicArn).publishBatchRequestEntries(batch));
        return Stream.concat(
                        reply.successful().stream().map(sent -> new Result(sent.id(), null, null)),
                        reply.failed().stream()
                                .map(failed ->
                                        new Result(failed.id(), String.valueOf(failed.code()), failed.message())))
                .toList();
    }

    private PublishBatchRequestEntry convert(int id, Entry entry) {
        var attributes = new HashMap<String, MessageAttributeValue>();
        entry.attributes()
                .forEach((name, value) -> attributes.put(
                        name,
                        MessageAttributeValue.builder()
                                .dataType(Entry.STRING)
                                .stringValue(value)
                                .build()));
        var converted = PublishBatchRequestEntry.builder()
                .id(Integer.toString(id))
                .message(entry.body())
                .messageAttributes(attributes);
        if (topicArn.endsWith(".fifo")) {
            converted.messageGroupId(entry.groupId()).messageDeduplicationId(entry.deduplicationId());
        }
        return converted.build();
    }

    @Override
    public void probe() {
        client.getTopicAttributes(request -> request.topicArn(topicArn));
    }

    @Override
    public void close() {
        client.close();
    }
}

package dev.afterword.config.internal;

import dev.afterword.bullmq.BullMq;
import dev.afterword.destination.Destination;
import dev.afterword.kafka.Kafka;
import dev.afterword.rabbitmq.RabbitMq;
import dev.afterword.webhook.Webhook;

/** Turns settings into destinations. Each has a class of its own, so that only the module in use need be present. */
final class Destinations {
    private Destinations() {}

    static final class ToWebhook {
        private ToWebhook() {}

        static Destination of(WebhookConfig config, Place place) {
            return place.startWith(place.required("url", config.url(), url -> Webhook.to(url.reveal())))
                    .set(
                            "secret",
                            config.secret(),
                            (webhook, secrets) -> webhook.signedWith(
                                    secrets.stream().map(Secret::reveal).toArray(String[]::new)))
                    .set("timeout", config.timeout(), Webhook::timeout)
                    .setEach("headers", config.headers(), Webhook::header)
                    .set(
                            "basic-auth",
                            config.basicAuth(),
                            (webhook, auth) -> webhook.basicAuth(
                                    place.at("basic-auth").required("user", auth.user(), Secret::reveal),
                                    auth.password() == null
                                            ? ""
                                            : auth.password().reveal()))
                    .set("idempotency-header", config.idempotencyHeader(), Webhook::idempotencyHeader)
                    .set(
                            "delivered-on",
                            config.deliveredOn(),
                            (webhook, statuses) -> webhook.deliveredOn(statuses.stream()
                                    .mapToInt(Integer::intValue)
                                    .toArray()))
                    .set("cloud-events", config.cloudEvents(), Webhook::cloudEvents)
                    .set("proxy", config.proxy(), (webhook, url) -> webhook.proxy(url.httpUrl()))
                    .set("ca-file", config.caFile(), (webhook, file) -> webhook.tls(Certificates.trusting(file)))
                    .result();
        }
    }

    static final class ToBullMq {
        private ToBullMq() {}

        static Destination of(BullMqConfig config, Place place) {
            if (config.backoff() != null && config.fixedBackoff() != null) {
                throw place.problem("give backoff or fixed-backoff, not both; the defaults count too");
            }
            return place.startWith(place.required("url", config.url(), url -> BullMq.at(url.reveal())))
                    .set("queue", config.queue(), BullMq::queue)
                    .set("job-name", config.jobName(), BullMq::jobName)
                    .set("prefix", config.prefix(), BullMq::prefix)
                    .set("attempts", config.attempts(), BullMq::attempts)
                    .set("backoff", config.backoff(), BullMq::exponentialBackoff)
                    .set("fixed-backoff", config.fixedBackoff(), BullMq::fixedBackoff)
                    .set("keep-completed", config.keepCompleted(), BullMq::keepCompleted)
                    .set("keep-failed", config.keepFailed(), BullMq::keepFailed)
                    .set("prioritized", config.prioritized(), BullMq::prioritized)
                    .set("timeout", config.timeout(), BullMq::timeout)
                    .set("ca-file", config.caFile(), BullMq::trusting)
                    .set(
                            "sentinel-password",
                            config.sentinelPassword(),
                            (bullMq, password) -> bullMq.sentinelPassword(password.reveal()))
                    .result();
        }
    }

    static final class ToKafka {
        private ToKafka() {}

        static Destination of(KafkaConfig config, Place place) {
            return place.startWith(
                            place.required("servers", config.servers(), servers -> Kafka.at(String.join(",", servers))))
                    .set("topic", config.topic(), Kafka::topic)
                    .setEach("properties", config.properties(), Kafka::property)
                    .set("cloud-events", config.cloudEvents(), Kafka::cloudEvents)
                    .result();
        }
    }

    static final class ToRabbitMq {
        private ToRabbitMq() {}

        static Destination of(RabbitMqConfig config, Place place) {
            return place.startWith(place.required("url", config.url(), url -> RabbitMq.at(url.reveal())))
                    .set("exchange", config.exchange(), RabbitMq::exchange)
                    .set("routing-key", config.routingKey(), RabbitMq::routingKey)
                    .set("ca-file", config.caFile(), (rabbitMq, file) -> rabbitMq.tls(Certificates.trusting(file)))
                    .result();
        }
    }
}

package dev.afterword.cli;

import dev.afterword.Subscription;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The base of {@code subscribe} and {@code unsubscribe}, which name a subscription in the same way. */
abstract class SubscriptionCommand extends DatabaseCommand {
    @Parameters(index = "0", paramLabel = "QUEUE", description = "The subscriber.")
    String queue = "";

    @Parameters(
            index = "1..*",
            arity = "1..*",
            paramLabel = "TOPIC",
            description = "A topic, or a pattern such as 'order.*'.")
    List<String> patterns = new ArrayList<>();

    @Option(names = "--tenant", paramLabel = "TENANT", description = "A subscription to this tenant's messages alone.")
    @Nullable
    String tenant;

    SubscriptionCommand(SharedOptions shared) {
        super(shared);
    }

    /** All are checked before any is changed. */
    List<Subscription> subscriptions(@Nullable Instant since) {
        return patterns.stream()
                .map(pattern -> new Subscription(queue, pattern, tenant, since))
                .toList();
    }

    String describe(Subscription subscription) {
        return subscription.pattern() + (tenant == null ? "" : " for tenant " + tenant);
    }

    @Command(name = "subscribe", description = "Give a queue the messages that are published to a topic from now on.")
    static final class Subscribe extends SubscriptionCommand {
        @Option(
                names = "--since",
                paramLabel = "TIME",
                converter = Arguments.PastTime.class,
                description = "Also the retained messages from this time on, such as 2027-01-31T14:30Z or 1d.")
        @Nullable
        Instant since;

        Subscribe(SharedOptions shared) {
            super(shared);
        }

        @Override
        int run(Session session) {
            for (Subscription subscription : subscriptions(since)) {
                boolean added = session.outbox().subscribe(subscription);
                terminal.line((added ? "Subscribed " + queue : queue + " was already subscribed") + " to "
                        + describe(subscription) + ".");
            }
            return Main.FINE;
        }
    }

    @Command(name = "unsubscribe", description = "End a subscription. What is already waiting stays in the queue.")
    static final class Unsubscribe extends SubscriptionCommand {
        Unsubscribe(SharedOptions shared) {
            super(shared);
        }

        @Override
        int run(Session session) {
            for (Subscription subscription : subscriptions(null)) {
                terminal.line((session.outbox().unsubscribe(subscription)
                                ? "Unsubscribed " + queue + " from "
                                : queue + " was not subscribed to ")
                        + describe(subscription) + ".");
            }
            return Main.FINE;
        }
    }
}

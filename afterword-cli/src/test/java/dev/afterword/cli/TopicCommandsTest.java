package dev.afterword.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class TopicCommandsTest extends WithCli {
    private String pipe(String json, String... arguments) {
        return cli(json.getBytes(UTF_8), arguments).ok().out().strip();
    }

    @Test
    void aPublishedMessageIsShownAtEverySubscriberAndAMisspeltTopicIsCounted() {
        assertThat(cli("subscribe", "email", "order.*").ok().out()).contains("Subscribed email to order.*");
        cli("subscribe", "audit", "order.paid", "--tenant", "acme").ok();
        String id = pipe("{}", "publish", "order.paid", "--tenant", "acme");
        pipe("{}", "publish", "ordr.paid");

        assertThat(cli("cancel", id, "--queue", "audit").ok().out()).contains("Cancelled 1 waiting message");

        assertThat(cli("show", id).ok().out()).contains("audit: It was cancelled", "email: No live relay", "acme");
        assertThat(cli("show", id, "--json").json().get("queues")).hasSize(2);
        assertThat(cli("status").ok().out()).containsPattern("ordr.paid +1").containsPattern("order.paid +audit +acme");
        assertThat(cli("unsubscribe", "email", "order.*").ok().out()).contains("Unsubscribed");
        JsonNode status = cli("status", "--json").json();
        assertThat(status.get("subscriptions")).hasSize(1);
        assertThat(status.at("/unrouted/ordr.paid").asInt()).isOne();
    }

    @Test
    void aTimerIsReplacedHastenedOnlyWhenAskedAndCancelled() {
        pipe("1", "stage", "remind", "--delay", "3d", "--replace-key", "r");
        String id = pipe("2", "stage", "remind", "--delay", "3d", "--replace-key", "r");
        assertThat(cli("hasten", "--dry-run").ok().out()).contains("Would make 0 messages");
        assertThat(cli("hasten", "remind", "--delays", "--dry-run").ok().out()).contains("Would make 1 message");
        assertThat(cli("cancel", "--queue", "remind", "--dry-run").ok().out()).contains("Would cancel 1 waiting");

        cli("cancel", "--queue", "remind", "--replace-key", "r").ok();

        assertThat(count("cancelled")).isEqualTo(2);
        Run again = cli("cancel", id);
        assertThat(again.exit()).isOne();
        assertThat(again.err()).contains("it is cancelled");
        assertThat(cli("cancel").exit()).isEqualTo(2);
    }

    @Test
    void searchSaysHowFarItLookedAndGoesOn() {
        String older = stage("a", "{\"order\": 1042}");
        stage("a", "{\"order\": 7}");
        String newer = stage("b", "{\"order\": 1042}");

        Run all = cli("search", "1042").ok();
        assertThat(all.out()).containsSubsequence(newer, older).hasLineCount(3);
        assertThat(all.err()).contains("Found 2 messages", "all that is retained");

        JsonNode first = cli("search", "1042", "--limit", "1", "--json").json();
        assertThat(first.at("/messages/0/id").asString()).isEqualTo(newer);
        assertThat(cli("search", "1042", "--after", first.get("next").asString())
                        .out())
                .contains(older)
                .doesNotContain(newer);
        assertThat(cli("search", "--queue", "a", "--state", "pending").out()).hasLineCount(3);
    }
}

package dev.afterword.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class InboxCommandTest extends WithCli {
    @Test
    void prunesOnlyConsumersWithAMemoryAndRemembersIt() {
        database.execute("""
                insert into afterword.inbox values (now() - interval '9 days', 'mailer', 'old'),
                    (now(), 'mailer', 'new'), (now() - interval '900 days', 'billing', 'old')
                """);
        assertThat(cli("inbox", "prune").ok().out()).contains("Pruned 0 ids");

        assertThat(cli("inbox", "prune", "--consumer", "mailer", "--memory", "7d")
                        .ok()
                        .out())
                .contains("Pruned 1 id ");
        database.execute("update afterword.inbox set seen_at = seen_at - interval '8 days'");

        assertThat(cli("inbox", "prune", "--json").ok().json().get("ids").asInt())
                .isOne();
        assertThat(database.column("select consumer from afterword.inbox")).containsExactly("billing");
    }

    @Test
    void mistakesAreNamed() {
        assertThat(cli("inbox", "prune", "--memory", "7d").err()).contains("--consumer");
        assertThat(cli("inbox", "prune", "--schema", "other").err()).contains("is not installed");
    }
}

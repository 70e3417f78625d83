package dev.afterword.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class OrdersTest {
    @RegisterExtension
    final Apps apps = new Apps();

    @Test
    void theGuidesFirstExampleNeedsNoSetting() {
        apps.start(List.of(Orders.class)).getBean(Orders.class).pay(42);

        await().untilAsserted(() -> assertThat(apps.database.column("select status from afterword.messages"))
                .containsExactly("completed"));
    }
}

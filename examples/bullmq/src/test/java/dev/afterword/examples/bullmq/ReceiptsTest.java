package dev.afterword.examples.bullmq;

import static org.assertj.core.api.Assertions.assertThat;

import dev.afterword.testsupport.ChildProcess;
import dev.afterword.testsupport.TestRedis;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ReceiptsTest {
    @RegisterExtension
    final TestRedis redis = new TestRedis();

    @Test
    void sendsReceiptsToTheCurrentAddressAndGivesUpTheRemovedOrder() throws Exception {
        try (var example = ChildProcess.java(Receipts.class, redis.url())) {
            assertThat(example.process().waitFor()).as(example.output()).isZero();
            assertThat(example.output())
                    .contains("Added 3 jobs", "order 1 to old@example.com", "order 2 to new@example.com")
                    .contains("on attempt 1: Order 3 is gone");
        }
        assertThat(redis.cli("zcard", "bull:example.receipt:completed")).isEqualTo("2");
        assertThat(redis.cli("zcard", "bull:example.receipt:failed")).isEqualTo("1");
    }
}

package dev.afterword.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.afterword.AfterwordException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class BackgroundLoopTest {
    private static final Duration HOUR = Duration.ofHours(1);

    private final AtomicInteger steps = new AtomicInteger();

    @Test
    void wakeUpEndsTheWaitAndAStopEndsTheThread() {
        var loop = BackgroundLoop.every("counting", HOUR, steps::incrementAndGet);
        loop.start();
        await().until(() -> steps.get() == 1);
        loop.wake();
        await().until(() -> steps.get() == 2);

        loop.stop(HOUR);

        assertThat(loop.isAlive()).isFalse();
    }

    @Test
    void failureIsAProblemUntilTheStepWorksAgain() {
        var down = new AtomicBoolean(true);
        try (var loop = BackgroundLoop.every("pruning", HOUR, () -> {
            if (down.get()) {
                steps.incrementAndGet();
                throw new AfterwordException("permission denied");
            }
        })) {
            loop.start();
            await().until(() -> steps.get() >= 2);
            assertThat(loop.problem()).extracting("step", "error").containsExactly("pruning", "permission denied");

            down.set(false);
            await().until(() -> loop.problem() == null);
        }
    }

    @Test
    void stepThatHangsIsAProblemAndIsInterruptedByAStop() {
        var loop = new BackgroundLoop("claiming", () -> {
                    new CountDownLatch(1).await();
                    return HOUR;
                })
                .stuckAfter(Duration.ofMillis(20));
        loop.start();
        await().until(() -> loop.problem() != null);

        loop.stop(Duration.ZERO);

        await().until(() -> !loop.isAlive());
    }
}

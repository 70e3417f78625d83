package dev.afterword.bullmq;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A Redis, and a handler whose jobs run until the test lets them end. */
abstract class WithBlockingJobs {
    @RegisterExtension
    final Rig rig = new Rig();

    final CountDownLatch release = new CountDownLatch(1);
    final AtomicInteger started = new AtomicInteger();

    @AfterEach
    void letJobsEnd() {
        release.countDown();
    }

    Object block(BullJob<?> job) throws InterruptedException {
        started.incrementAndGet();
        release.await();
        return "first";
    }
}

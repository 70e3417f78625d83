package dev.afterword.spring;

import java.util.function.Supplier;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.ApplicationListener;
import org.springframework.context.PayloadApplicationEvent;

/**
 * Hears every event that the application publishes through Spring, and publishes each {@link OutboxEvent} to the outbox.
 * It gets the outbox late, because Spring creates its listeners before the database is ready.
 */
record EventPublisher(Supplier<TransactionalOutbox> outbox) implements ApplicationListener<ApplicationEvent> {
    @Override
    public void onApplicationEvent(ApplicationEvent published) {
        Object event = published instanceof PayloadApplicationEvent<?> wrapper ? wrapper.getPayload() : published;
        EventType.of(event.getClass()).ifPresent(type -> outbox.get().stage(type.message(event)));
    }

    /** The transaction is on the publisher's thread, so this must run there even if other listeners do not. */
    @Override
    public boolean supportsAsyncExecution() {
        return false;
    }
}

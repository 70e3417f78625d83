package dev.afterword.spring;

import static java.util.Objects.requireNonNull;

import dev.afterword.Handler;
import dev.afterword.JsonCodec;
import dev.afterword.Message;
import dev.afterword.OutboxQueue;
import dev.afterword.Outcome;
import dev.afterword.Route;
import dev.afterword.Schedule;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.AnnotationTransactionAttributeSource;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Checks a method marked {@link OutboxHandler} or {@link OutboxSchedule}, and makes a handler of it. It is called through
 * its bean's proxy, so that {@code @Transactional} and other advice apply. */
final class HandlerMethod {
    /** The propagations that leave the current transaction. */
    private static final Set<Integer> APART = Set.of(
            TransactionDefinition.PROPAGATION_REQUIRES_NEW,
            TransactionDefinition.PROPAGATION_NOT_SUPPORTED,
            TransactionDefinition.PROPAGATION_NEVER);

    private final Object bean;
    private final Method declared;
    private final Method callable;
    private final @Nullable TransactionAttribute transactional;

    HandlerMethod(Object bean, Method declared) {
        this.bean = bean;
        this.declared = declared;
        if (AopUtils.isAopProxy(bean) && Modifier.isFinal(declared.getModifiers())) {
            throw problem("must not be final, as its bean is behind a proxy");
        }
        if (LateListeners.isAsync(AopUtils.getTargetClass(bean), declared)) {
            throw problem("must not be @Async: the message would count as delivered before the work is done");
        }
        transactional = new AnnotationTransactionAttributeSource(false)
                .getTransactionAttribute(declared, AopUtils.getTargetClass(bean));
        if (isOnce() && transactional != null && APART.contains(transactional.getPropagationBehavior())) {
            throw problem(
                    "is @Once, so its @Transactional must join the inbox's transaction; use the default propagation");
        }
        callable = AopUtils.selectInvocableMethod(declared, bean.getClass());
        ReflectionUtils.makeAccessible(callable);
    }

    private ResolvableType parameter() {
        if (declared.getParameterCount() != 1) {
            throw problem("must take one parameter: the payload, a Message or a List of Messages");
        }
        return ResolvableType.forMethodParameter(declared, 0, AopUtils.getTargetClass(bean));
    }

    boolean isOnce() {
        return AnnotatedElementUtils.hasAnnotation(declared, Once.class);
    }

    /** Whether each call keeps a connection of the pool for as long as it runs. */
    boolean holdsConnection() {
        return isOnce() || transactional != null;
    }

    /** The manager of the transaction that a {@link Once} method shares with the inbox. */
    PlatformTransactionManager onceManager(TransactionManagers managers) {
        if (transactional == null) {
            return managers.on(managers.outboxes().first().source());
        }
        PlatformTransactionManager manager = managers.of(transactional, AopUtils.getTargetClass(bean));
        if (!managers.hasInbox(manager)) {
            throw problem(
                    "is @Once, but its @Transactional runs on a data source that has no inbox, so its effect could"
                            + " happen twice. Add that data source to afterword.data-sources");
        }
        return manager;
    }

    boolean takesBatches() {
        return parameter().toClass() == List.class && parameter().getGeneric(0).toClass() == Message.class;
    }

    /** The events that the method takes, by topic. */
    Map<String, Class<?>> events() {
        return EventType.takenBy(payload().toClass());
    }

    private ResolvableType payload() {
        ResolvableType one = takesBatches() ? parameter().getGeneric(0) : parameter();
        return one.toClass() == Message.class ? one.getGeneric(0) : one;
    }

    /**
     * Fails a message whose topic is none of the method's events, as it could have the same fields and be misread. It is
     * retried and not rejected, because in a rolling deploy a newer instance may know the topic.
     *
     * @param takesOtherTopics whether the queue is meant to have topics besides those of the method's events
     */
    private Consumer<Message<?>> topicCheck(boolean takesOtherTopics) {
        Set<String> known = events().keySet();
        return message -> {
            if (!takesOtherTopics && !known.isEmpty() && message.topic() != null && !known.contains(message.topic())) {
                throw problem("takes no event of the topic " + message.topic()
                        + ". If it no longer should, unsubscribe its queue");
            }
        };
    }

    Handler<byte[]> handler(JsonCodec json, boolean takesOtherTopics) {
        requireVoid();
        boolean whole = parameter().toClass() == Message.class;
        Type declaredType =
                payload().hasGenerics() ? payload().getType() : payload().toClass();
        Map<String, Type> events = new HashMap<>(events());
        Consumer<Message<?>> checkTopic = topicCheck(takesOtherTopics);
        return message -> {
            checkTopic.accept(message);
            Type type = events.getOrDefault(message.topic(), declaredType);
            Object value = type.equals(byte[].class) ? message.payload() : json.decode(message.payload(), type);
            call(whole ? message.withPayload(value) : value);
        };
    }

    Handler<byte[]> tickHandler() {
        requireVoid();
        if (declared.getParameterCount() == 0) {
            return message -> call();
        }
        if (!List.of(declared.getParameterTypes()).equals(List.of(Instant.class))) {
            throw problem("must take nothing, or the Instant of the tick");
        }
        // A table of the user's own keeps no header, and neither does a run that someone staged by hand.
        return message -> call(Optional.ofNullable(message.headers().get(Schedule.TICK_HEADER))
                .map(Instant::parse)
                .orElse(message.stagedAt()));
    }

    private void requireVoid() {
        if (declared.getReturnType() != void.class) {
            throw problem("must return void, and only once its work is done");
        }
    }

    @SuppressWarnings("unchecked") // the return type is checked first
    Route batchRoute(String queue, boolean takesOtherTopics) {
        ResolvableType payload = payload();
        ResolvableType result = ResolvableType.forMethodReturnType(declared);
        boolean silent = declared.getReturnType() == void.class;
        if (!silent && !(result.toClass() == List.class && result.getGeneric(0).toClass() == Outcome.class)) {
            throw problem("must return void or List<Outcome>");
        }
        if (isOnce()) {
            throw problem("takes batches, so it cannot be @Once; call TransactionalInbox.once for each message");
        }
        if (payload.hasGenerics() || !events().values().stream().allMatch(payload.toClass()::equals)) {
            throw problem(
                    "takes batches, whose payload type cannot be generic or stand for several events; use a record");
        }
        Consumer<Message<?>> checkTopic = topicCheck(takesOtherTopics);
        return Route.inBatches(OutboxQueue.of(queue, payload.toClass()), messages -> {
            messages.forEach(checkTopic);
            Object outcomes = call(messages);
            return silent
                    ? Collections.nCopies(messages.size(), Outcome.delivered())
                    : (List<Outcome>) requireNonNull(outcomes, "The batch handler returned null");
        });
    }

    private @Nullable Object call(Object... arguments) throws Exception {
        try {
            return callable.invoke(bean, arguments);
        } catch (InvocationTargetException e) {
            ReflectionUtils.rethrowException(e.getTargetException());
            throw e;
        }
    }

    IllegalStateException problem(String text) {
        return new IllegalStateException("The handler " + this + " " + text);
    }

    @Override
    public String toString() {
        return ClassUtils.getQualifiedMethodName(declared);
    }
}

package dev.afterword.spring;

import static java.util.Objects.requireNonNull;

import dev.afterword.Handler;
import dev.afterword.JsonCodec;
import dev.afterword.Message;
import dev.afterword.OutboxQueue;
import dev.afterword.Outcome;
import dev.afterword.Route;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.scheduling.annotation.Async;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.AnnotationTransactionAttributeSource;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** A method marked {@link OutboxHandler}. It is called through its bean's proxy, so that advice applies. */
final class HandlerMethod {
    private static final Set<Integer> APART = Set.of(
            TransactionDefinition.PROPAGATION_REQUIRES_NEW,
            TransactionDefinition.PROPAGATION_NOT_SUPPORTED,
            TransactionDefinition.PROPAGATION_NEVER);

    private final Object bean;
    private final Method declared;
    private final Method callable;
    private final ResolvableType parameter;

    HandlerMethod(Object bean, Method declared) {
        this.bean = bean;
        this.declared = declared;
        if (declared.getParameterCount() != 1) {
            throw problem("must take one parameter: the payload, a Message or a List of Messages");
        }
        if (AopUtils.isAopProxy(bean) && Modifier.isFinal(declared.getModifiers())) {
            throw problem("must not be final, as its bean is behind a proxy");
        }
        if (Stream.of(declared, declared.getDeclaringClass())
                .anyMatch(element -> AnnotatedElementUtils.hasAnnotation(element, Async.class))) {
            throw problem("must not be @Async: the message would count as delivered before the work is done");
        }
        if (isOnce() && leavesTheTransaction(AopUtils.getTargetClass(bean))) {
            throw problem(
                    "is @Once, so its @Transactional must join the inbox's transaction; use the default propagation");
        }
        callable = AopUtils.selectInvocableMethod(declared, bean.getClass());
        ReflectionUtils.makeAccessible(callable);
        parameter = ResolvableType.forMethodParameter(declared, 0, AopUtils.getTargetClass(bean));
    }

    boolean isOnce() {
        return AnnotatedElementUtils.hasAnnotation(declared, Once.class);
    }

    private boolean leavesTheTransaction(Class<?> target) {
        TransactionAttribute own =
                new AnnotationTransactionAttributeSource(false).getTransactionAttribute(declared, target);
        return own != null && APART.contains(own.getPropagationBehavior());
    }

    boolean takesBatches() {
        return parameter.toClass() == List.class && parameter.getGeneric(0).toClass() == Message.class;
    }

    Handler<byte[]> handler(JsonCodec json) {
        if (declared.getReturnType() != void.class) {
            throw problem("must return void, and only once its work is done");
        }
        boolean whole = parameter.toClass() == Message.class;
        ResolvableType payload = whole ? parameter.getGeneric(0) : parameter;
        Type type = payload.hasGenerics() ? payload.getType() : payload.toClass();
        return message -> {
            Object value = payload.toClass() == byte[].class ? message.payload() : json.decode(message.payload(), type);
            call(whole ? message.withPayload(value) : value);
        };
    }

    @SuppressWarnings("unchecked") // the return type is checked first
    Route batchRoute(String queue) {
        ResolvableType payload = parameter.getGeneric(0, 0);
        ResolvableType result = ResolvableType.forMethodReturnType(declared);
        boolean silent = declared.getReturnType() == void.class;
        if (!silent && !(result.toClass() == List.class && result.getGeneric(0).toClass() == Outcome.class)) {
            throw problem("must return void or List<Outcome>");
        }
        if (isOnce()) {
            throw problem("takes batches, so it cannot be @Once; call TransactionalInbox.once for each message");
        }
        if (payload.hasGenerics()) {
            throw problem("takes batches, whose payload type cannot be generic; use a record");
        }
        return Route.inBatches(OutboxQueue.of(queue, payload.toClass()), messages -> {
            Object outcomes = call(messages);
            return silent
                    ? Collections.nCopies(messages.size(), Outcome.delivered())
                    : (List<Outcome>) requireNonNull(outcomes, "The batch handler returned null");
        });
    }

    private @Nullable Object call(Object argument) throws Exception {
        try {
            return callable.invoke(bean, argument);
        } catch (InvocationTargetException e) {
            ReflectionUtils.rethrowException(e.getTargetException());
            throw e;
        }
    }

    private IllegalStateException problem(String text) {
        return new IllegalStateException("The @OutboxHandler " + this + " " + text);
    }

    @Override
    public String toString() {
        return ClassUtils.getQualifiedMethodName(declared);
    }
}

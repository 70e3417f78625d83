package dev.afterword.spring;

import dev.afterword.Draft;
import dev.afterword.Topic;
import java.lang.reflect.Modifier;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationEvent;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.Expression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.expression.spel.support.SimpleEvaluationContext;

/** A class that is marked {@link OutboxEvent}, with the annotation parsed. It turns an event into a message. */
record EventType<T>(
        Topic<T> topic, @Nullable Expression key, @Nullable Expression tenant) {
    private static final EvaluationContext READING = SimpleEvaluationContext.forReadOnlyDataBinding()
            .withInstanceMethods()
            .build();

    private static final ClassValue<Optional<EventType<?>>> KNOWN = new ClassValue<>() {
        @Override
        protected Optional<EventType<?>> computeValue(Class<?> type) {
            return Optional.ofNullable(AnnotatedElementUtils.findMergedAnnotation(type, OutboxEvent.class))
                    .map(annotation -> parse(type, annotation));
        }
    };

    /** Empty if the class is no durable event. */
    static Optional<EventType<?>> of(Class<?> type) {
        return KNOWN.get(type);
    }

    /** The events that a parameter of this type takes, by topic: itself, or those that a sealed type permits. */
    static Map<String, Class<?>> takenBy(Class<?> type) {
        var events = new LinkedHashMap<String, Class<?>>();
        collect(type, events);
        return events;
    }

    private static void collect(Class<?> type, Map<String, Class<?>> events) {
        Optional<EventType<?>> event = of(type);
        if (event.isPresent()) {
            String topic = event.get().topic().name();
            Class<?> earlier = events.putIfAbsent(topic, type);
            if (earlier != null && !earlier.equals(type)) {
                throw new IllegalStateException(
                        earlier.getName() + " and " + type.getName() + " are both the event " + topic);
            }
        } else if (type.isSealed() && Modifier.isAbstract(type.getModifiers())) {
            for (Class<?> permitted : type.getPermittedSubclasses()) {
                collect(permitted, events);
            }
        }
    }

    private static <T> EventType<T> parse(Class<T> type, OutboxEvent annotation) {
        if (ApplicationEvent.class.isAssignableFrom(type)) {
            throw new IllegalStateException("The @OutboxEvent " + type.getName()
                    + " must not extend ApplicationEvent, whose source cannot be stored. Make it a record.");
        }
        return new EventType<>(
                Topic.of(annotation.value(), type), expression(annotation.key()), expression(annotation.tenant()));
    }

    private static @Nullable Expression expression(String text) {
        return text.isEmpty() ? null : new SpelExpressionParser().parseExpression(text);
    }

    Draft message(Object event) {
        Draft message = topic.message(topic.type().cast(event));
        if (key != null) {
            message = message.withKey(evaluate("key", key, event));
        }
        return tenant == null ? message : message.withTenant(evaluate("tenant", tenant, event));
    }

    private String evaluate(String what, Expression expression, Object event) {
        Object value = expression.getValue(READING, event);
        if (value == null) {
            throw new IllegalArgumentException("The " + what + " of the event " + topic.name() + ", "
                    + expression.getExpressionString() + ", is null");
        }
        return value.toString();
    }
}

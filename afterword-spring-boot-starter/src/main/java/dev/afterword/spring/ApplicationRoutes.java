package dev.afterword.spring;

import static java.util.Objects.requireNonNull;

import dev.afterword.Handler;
import dev.afterword.Job;
import dev.afterword.JsonCodec;
import dev.afterword.OutboxQueue;
import dev.afterword.Route;
import dev.afterword.RouteOptions;
import dev.afterword.config.ConfigException;
import dev.afterword.config.relay.RelayConfig;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;

/** Collects the routes of an application: from its properties, its route and job beans, and its handler methods. */
final class ApplicationRoutes {
    /** Well below the ten connections of Spring Boot's default pool, which the relay and requests need too. */
    private static final int ONCE_CONCURRENCY = 4;

    private final ConfigurableListableBeanFactory beans;
    private final RelayConfig config;
    private final JsonCodec json;
    private final Map<String, String> origins = new HashMap<>();
    private final List<Route> routes = new ArrayList<>();

    private ApplicationRoutes(ConfigurableListableBeanFactory beans, RelayConfig config) {
        this.beans = beans;
        this.config = config;
        json = beans.getBean(JsonCodec.class);
    }

    static List<Route> find(ConfigurableListableBeanFactory beans, RelayConfig config) {
        var found = new ApplicationRoutes(beans, config);
        config.routes().forEach(route -> found.add(route, "the properties"));
        beans.getBeansOfType(Route.class).forEach(found::addRouteBean);
        beans.getBeansOfType(Job.class).forEach(found::addJob);
        Stream.of(beans.getBeanNamesForType(Object.class)).forEach(found::addMethodsOf);
        found.refuseUnusedSettings();
        return List.copyOf(found.routes);
    }

    private void addRouteBean(String name, Route route) {
        boolean ownOptions = !route.options().equals(RouteOptions.DEFAULT);
        if (ownOptions && config.queues().containsKey(route.name())) {
            throw new IllegalStateException("The route bean " + name + " has options of its own, and afterword.queues."
                    + route.name() + " sets them too. Keep one of the two.");
        }
        if (beans.findAnnotationOnBean(name, Once.class) != null) {
            throw new IllegalStateException(
                    "The route bean " + name + " cannot be @Once; call TransactionalInbox.once in its handler");
        }
        add(ownOptions ? route : route.with(config.options(route.name())), "the bean " + name);
    }

    private void addJob(String name, Job<?> job) {
        boolean once = beans.findAnnotationOnBean(name, Once.class) != null;
        add(route(job.queue().name(), job.handler(json), once), "the bean " + name);
    }

    private void addMethodsOf(String name) {
        Class<?> type = AutoProxyUtils.determineTargetClass(beans, name);
        if (type == null
                || ScopedProxyUtils.isScopedTarget(name)
                || !AnnotationUtils.isCandidateClass(type, OutboxHandler.class)
                || type.getName().startsWith("org.springframework.")) {
            return;
        }
        MethodIntrospector.MetadataLookup<OutboxHandler> annotation =
                method -> AnnotatedElementUtils.findMergedAnnotation(method, OutboxHandler.class);
        MethodIntrospector.selectMethods(type, annotation).forEach((declared, handler) -> {
            var method = new HandlerMethod(beans.getBean(name), declared);
            String queue = requireNonNull(beans.resolveEmbeddedValue(handler.value()));
            add(
                    method.takesBatches()
                            ? method.batchRoute(queue).with(config.options(queue))
                            : route(queue, method.handler(json), method.isOnce()),
                    method.toString());
        });
    }

    private Route route(String queue, Handler<byte[]> handler, boolean once) {
        RouteOptions options = config.options(queue);
        if (!once) {
            return Route.to(OutboxQueue.raw(queue), handler).with(options);
        }
        TransactionalInbox inbox = beans.getBean(TransactionalInbox.class);
        Handler<byte[]> guarded =
                message -> inbox.once(message.queue(), message.id().toString(), () -> handler.handle(message));
        return Route.to(OutboxQueue.raw(queue), guarded)
                .with(options.concurrency() == null ? options.withConcurrency(ONCE_CONCURRENCY) : options);
    }

    private void add(Route route, String origin) {
        String earlier = origins.putIfAbsent(route.name(), origin);
        if (earlier != null) {
            throw new IllegalStateException(
                    "The queue " + route.name() + " has two routes: from " + earlier + " and from " + origin);
        }
        routes.add(route);
    }

    private void refuseUnusedSettings() {
        for (String queue : config.queues().keySet()) {
            if (!origins.containsKey(queue)) {
                throw new ConfigException(
                        "afterword.queues." + queue,
                        "it names no destination, and no handler has this queue; there are routes for "
                                + new TreeSet<>(origins.keySet()));
            }
        }
    }
}

package dev.afterword.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.afterword.Draft;
import dev.afterword.Handler;
import dev.afterword.Job;
import dev.afterword.JsonCodec;
import dev.afterword.OutboxQueue;
import dev.afterword.Route;
import dev.afterword.RouteOptions;
import dev.afterword.Schedule;
import dev.afterword.config.ConfigException;
import dev.afterword.config.relay.RelayConfig;
import dev.afterword.destination.Capacity;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.transaction.PlatformTransactionManager;

/** Collects the routes and schedules of an application from its properties, its beans and their annotated methods. */
final class ApplicationRoutes {
    /** Handlers that hold a connection get this share of the pool by default, as requests and the relay need the rest. */
    private static final double SHARE_OF_POOL = 0.4;

    private final ConfigurableListableBeanFactory beans;
    private final RelayConfig config;
    private final JsonCodec json;
    private final TransactionManagers managers;
    private final Map<String, String> origins = new HashMap<>();
    private final Map<String, Route> routes = new LinkedHashMap<>();
    private final List<Schedule> schedules = new ArrayList<>();

    private ApplicationRoutes(ConfigurableListableBeanFactory beans, RelayConfig config) {
        this.beans = beans;
        this.config = config;
        json = beans.getBean(JsonCodec.class);
        managers = beans.getBean(TransactionManagers.class);
    }

    static ApplicationRoutes find(ConfigurableListableBeanFactory beans, RelayConfig config) {
        var found = new ApplicationRoutes(beans, config);
        config.routes().forEach(route -> found.add(route, "the properties"));
        beans.getBeansOfType(Route.class).forEach(found::addRouteBean);
        beans.getBeansOfType(Job.class).forEach(found::addJob);
        BeanMethods.annotated(beans, OutboxHandler.class).forEach(found::addHandler);
        found.schedules.addAll(beans.getBeansOfType(Schedule.class).values());
        BeanMethods.annotated(beans, OutboxSchedule.class).forEach(found::addSchedule);
        found.refuseUnusedSettings();
        return found;
    }

    /** The routes by name. */
    Map<String, Route> routes() {
        return routes;
    }

    List<Schedule> schedules() {
        return schedules;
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
        String queue = job.queue().name();
        Handler<byte[]> handler =
                once ? once(managers.on(managers.outboxes().first().source()), job.handler(json)) : job.handler(json);
        add(Route.to(OutboxQueue.raw(queue), handler).with(options(queue, once)), "the bean " + name);
    }

    private void addHandler(BeanMethods.Found<OutboxHandler> found) {
        var method = new HandlerMethod(beans.getBean(found.bean()), found.method());
        String queue = resolve(found.annotation().value());
        List<String> named =
                Stream.of(found.annotation().topics()).map(this::resolve).toList();
        boolean takesOtherTopics = !named.isEmpty() || !config.topics(queue).isEmpty();
        Route route = method.takesBatches()
                ? method.batchRoute(queue, takesOtherTopics).with(config.options(queue))
                : route(queue, method, method.handler(json, takesOtherTopics));
        String[] topics =
                Stream.concat(method.events().keySet().stream(), named.stream()).toArray(String[]::new);
        add(route.subscribedTo(topics), method.toString());
    }

    private void addSchedule(BeanMethods.Found<OutboxSchedule> found) {
        var method = new HandlerMethod(beans.getBean(found.bean()), found.method());
        OutboxSchedule declared = found.annotation();
        String name = resolve(declared.name());
        try {
            Draft tick = OutboxQueue.raw(name).message("{}".getBytes(UTF_8));
            schedules.add(Schedule.of(name, resolve(declared.cron()), ZoneId.of(resolve(declared.zone())), tick));
        } catch (IllegalArgumentException | DateTimeException e) {
            throw method.problem("has a schedule that is not valid: " + e.getMessage());
        }
        add(route(name, method, method.tickHandler()), method.toString());
    }

    private Route route(String queue, HandlerMethod method, Handler<byte[]> handler) {
        return Route.to(OutboxQueue.raw(queue), method.isOnce() ? once(method.onceManager(managers), handler) : handler)
                .with(options(queue, method.holdsConnection()));
    }

    private Handler<byte[]> once(PlatformTransactionManager manager, Handler<byte[]> handler) {
        TransactionalInbox inbox = beans.getBean(TransactionalInbox.class);
        return message -> inbox.once(manager, message.queue(), message.id().toString(), () -> handler.handle(message));
    }

    private RouteOptions options(String queue, boolean holdsConnection) {
        RouteOptions options = config.options(queue);
        if (!holdsConnection || options.concurrency() != null) {
            return options;
        }
        int share = (int) (managers.outboxes().first().source().poolSize() * SHARE_OF_POOL);
        return options.withConcurrency(Math.max(1, Math.min(share, Capacity.ONE_BY_ONE.concurrency())));
    }

    private String resolve(String placeholders) {
        return requireNonNull(beans.resolveEmbeddedValue(placeholders));
    }

    private void add(Route route, String origin) {
        String earlier = origins.putIfAbsent(route.name(), origin);
        if (earlier != null) {
            throw new IllegalStateException(
                    "The queue " + route.name() + " has two routes: from " + earlier + " and from " + origin);
        }
        routes.put(route.name(), route.subscribedTo(config.topics(route.name()).toArray(String[]::new)));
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

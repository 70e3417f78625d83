package dev.afterword.cli;

import dev.afterword.RateLimit;
import dev.afterword.config.relay.ConfiguredEndpoints;
import dev.afterword.config.relay.RelayConfig;
import dev.afterword.support.Durations;
import dev.afterword.webhook.Endpoint;
import dev.afterword.webhook.Endpoints;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The {@code endpoint} commands, which manage customers' webhook endpoints with the key in {@code --config}. */
@Command(name = "endpoint", synopsisSubcommandLabel = "COMMAND", description = "Manage customers' webhook endpoints.")
final class EndpointCommand {
    private static final int PAGE = 1000;

    private EndpointCommand() {}

    static CommandLine all(SharedOptions shared) {
        var commands = new CommandLine(new EndpointCommand());
        Stream.of(
                        new Add(shared),
                        new ListAll(shared),
                        new Update(shared),
                        new Rotate(shared),
                        new SendSample(shared),
                        new Log(shared),
                        new Disable(shared),
                        new Enable(shared),
                        new Remove(shared))
                .forEach(commands::addSubcommand);
        return commands;
    }

    private static Endpoints endpoints(DatabaseCommand.Session session) {
        if (session.settings().endpoints() == null) {
            throw new IllegalArgumentException(
                    "Give --config with a file that has `endpoints`, as its key encrypts their secrets");
        }
        return ConfiguredEndpoints.of(session.settings(), session.outbox());
    }

    private abstract static class OnOne extends DatabaseCommand {
        @Parameters(paramLabel = "NAME", description = "The endpoint's name.")
        String name = "";

        OnOne(SharedOptions shared) {
            super(shared);
        }

        int showSecret(String secret) {
            terminal.line(secret);
            terminal.note("Give this signing secret to the receiver now. It is not shown again.");
            return Main.FINE;
        }

        int say(String text) {
            terminal.line(text);
            return Main.FINE;
        }
    }

    /** The options that add and update share. */
    static final class Fields {
        @Option(names = "--to", paramLabel = "URL", description = "Where to post.")
        @Nullable
        String url;

        @Option(
                names = "--topic",
                paramLabel = "PATTERN",
                arity = "1..*",
                description = "The topics that it gets, such as order.*.")
        @Nullable
        List<String> topics;

        @Option(names = "--header", paramLabel = "NAME=VALUE", description = "Sent with every request.")
        @Nullable
        Map<String, String> headers;

        @Option(names = "--rate", paramLabel = "RATE", description = "The most attempts, such as 10/s; or none.")
        @Nullable
        String rate;

        Endpoint applyTo(Endpoint old) {
            RateLimit limit =
                    rate == null ? old.rate() : rate.equalsIgnoreCase("none") ? null : RelayConfig.parseRate(rate);
            return new Endpoint(
                    old.name(),
                    old.tenant(),
                    Objects.requireNonNullElse(url, old.url()),
                    Objects.requireNonNullElse(topics, old.topics()),
                    Objects.requireNonNullElse(headers, old.headers()),
                    limit);
        }
    }

    @Command(name = "add", description = "Add an endpoint, and print its signing secret.")
    static final class Add extends OnOne {
        @Option(names = "--tenant", paramLabel = "TENANT", required = true, description = "Whose messages it gets.")
        String tenant = "";

        @Mixin
        Fields fields = new Fields();

        @Option(names = "--secret", paramLabel = "SECRET", description = "The signing secret. Default: a new one.")
        @Nullable
        String secret;

        Add(SharedOptions shared) {
            super(shared);
        }

        @Override
        int run(Session session) {
            if (fields.url == null || fields.topics == null) {
                throw new IllegalArgumentException("An endpoint needs --to and --topic");
            }
            Endpoint endpoint = fields.applyTo(new Endpoint(name, tenant, fields.url, fields.topics, Map.of(), null));
            String given = secret;
            if (given == null) {
                return showSecret(session.outbox()
                        .fromTransaction(tx -> endpoints(session).add(tx, endpoint)));
            }
            session.outbox().inTransaction(tx -> endpoints(session).add(tx, endpoint, given));
            return say("Added " + name + ".");
        }
    }

    @Command(name = "list", description = "List the endpoints.")
    static final class ListAll extends DatabaseCommand {
        @Option(names = "--tenant", paramLabel = "TENANT", description = "Only this tenant's.")
        @Nullable
        String tenant;

        @Option(names = "--json", description = "Print JSON.")
        boolean json;

        ListAll(SharedOptions shared) {
            super(shared);
        }

        @Override
        int run(Session session) {
            Endpoints endpoints =
                    tenant == null ? endpoints(session) : endpoints(session).ofTenant(tenant);
            Stream<Endpoint.State> all = Stream.iterate(
                            endpoints.list("", PAGE),
                            page -> !page.isEmpty(),
                            page -> endpoints.list(
                                    page.get(page.size() - 1).endpoint().name(), PAGE))
                    .flatMap(List::stream);
            if (json) {
                new Json()
                        .with(
                                "endpoints",
                                all.map(state -> new Json()
                                        .with("name", state.endpoint().name())
                                        .with("tenant", state.endpoint().tenant())
                                        .with("origin", state.endpoint().origin())
                                        .with("topics", state.endpoint().topics().stream())
                                        .with("disabled_because", state.disabledBecause())
                                        .with("failing_since", state.failingSince())))
                        .print(terminal);
            } else {
                var table = new Table("NAME", "TENANT", "TO", "TOPICS", "STATE");
                all.forEach(state -> table.row(
                        state.endpoint().name(),
                        state.endpoint().tenant(),
                        state.endpoint().origin(),
                        String.join(", ", state.endpoint().topics()),
                        describe(state)));
                table.print(terminal);
            }
            return Main.FINE;
        }

        private static String describe(Endpoint.State state) {
            if (state.disabledBecause() != null) {
                return "disabled: " + state.disabledBecause();
            }
            return state.failingSince() == null ? "enabled" : "failing since " + state.failingSince();
        }
    }

    @Command(name = "update", description = "Change an endpoint. What is not given stays.")
    static final class Update extends OnOne {
        @Mixin
        Fields fields = new Fields();

        Update(SharedOptions shared) {
            super(shared);
        }

        @Override
        int run(Session session) {
            session.outbox().inTransaction(tx -> endpoints(session).update(tx, name, fields::applyTo));
            return say("Updated " + name + ".");
        }
    }

    @Command(name = "rotate", description = "Make a new signing secret, and print it.")
    static final class Rotate extends OnOne {
        @Option(
                names = "--overlap",
                paramLabel = "DURATION",
                description = "How long the old one also signs. Default: 1d.")
        Duration overlap = Duration.ofDays(1);

        Rotate(SharedOptions shared) {
            super(shared);
        }

        @Override
        int run(Session session) {
            return showSecret(
                    session.outbox().fromTransaction(tx -> endpoints(session).rotate(tx, name, overlap)));
        }
    }

    @Command(name = "test", description = "Post a sample, and print the reply.")
    static final class SendSample extends OnOne {
        SendSample(SharedOptions shared) {
            super(shared);
        }

        @Override
        int run(Session session) throws InterruptedException {
            Endpoint.Attempt reply = endpoints(session).test(name);
            terminal.line(((reply.status() == null
                                    ? ""
                                    : "HTTP " + reply.status() + " in " + Durations.format(reply.duration()))
                            + " " + reply.snippet())
                    .strip());
            return reply.delivered() ? Main.FINE : Main.FAILED;
        }
    }

    @Command(name = "log", description = "Show an endpoint's latest attempts.")
    static final class Log extends OnOne {
        @Option(names = "--limit", paramLabel = "N", description = "Default: 50.")
        int limit = 50;

        Log(SharedOptions shared) {
            super(shared);
        }

        @Override
        int run(Session session) {
            var table = new Table("AT", "MESSAGE", "TOPIC", "ATTEMPT", "STATUS", "TOOK", "REPLY");
            endpoints(session)
                    .attempts(name, null, limit)
                    .forEach(one -> table.row(
                            one.at(),
                            one.messageId(),
                            one.topic(),
                            one.number(),
                            one.status(),
                            one.duration(),
                            one.snippet()));
            table.print(terminal);
            return Main.FINE;
        }
    }

    @Command(name = "disable", description = "Give an endpoint no new messages, and hold those that it has.")
    static final class Disable extends OnOne {
        Disable(SharedOptions shared) {
            super(shared);
        }

        @Override
        int run(Session session) {
            boolean changed = session.outbox()
                    .fromTransaction(tx -> endpoints(session).disable(tx, name, "An operator disabled it"));
            return say(changed ? "Disabled " + name + "." : name + " was already disabled.");
        }
    }

    @Command(name = "enable", description = "Let an endpoint's messages go again.")
    static final class Enable extends OnOne {
        @Option(
                names = "--since",
                paramLabel = "TIME",
                converter = Arguments.PastTime.class,
                description = "Also send what it has missed since this time.")
        @Nullable
        Instant since;

        Enable(SharedOptions shared) {
            super(shared);
        }

        @Override
        int run(Session session) {
            session.outbox().inTransaction(tx -> endpoints(session).enable(tx, name, since));
            return say("Enabled " + name + ".");
        }
    }

    @Command(name = "remove", description = "Delete an endpoint, and withdraw its backlog.")
    static final class Remove extends OnOne {
        Remove(SharedOptions shared) {
            super(shared);
        }

        @Override
        int run(Session session) {
            session.outbox().inTransaction(tx -> endpoints(session).remove(tx, name));
            endpoints(session).withdrawBacklogs();
            return say("Removed " + name + ".");
        }
    }
}

package dev.afterword.internal.admin;

import dev.afterword.AfterwordException;
import dev.afterword.admin.Admin.Finding;
import dev.afterword.admin.Status;
import dev.afterword.internal.Threads;
import dev.afterword.internal.db.Database;
import dev.afterword.internal.schema.Migrations;
import dev.afterword.internal.schema.Rights;
import dev.afterword.support.Durations;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Checks an installation, and says how to fix what it finds. A check that fails is itself a finding, and stops no other. */
record Doctor(AdminContext context, Destinations destinations, Supplier<Duration> inboxMemory) {
    private static final Duration PROBE_TIMEOUT = Duration.ofSeconds(20);
    private static final int PROBES_AT_ONCE = 32;
    private static final String INDEXES_NEEDED =
            "select source_table, index_needed from afterword.capture where index_needed is not null";

    List<Finding> examine() {
        try {
            context.now();
        } catch (AfterwordException e) {
            return List.of(Finding.problem(
                    "database",
                    "The database cannot be reached: " + e.getMessage(),
                    "Check the URL, the password and that the server runs."));
        }
        var server = new ServerChecks(context.database());
        var findings = new ArrayList<>(guarded("schema", this::schema));
        if (findings.get(0).level() != Finding.Level.PROBLEM) {
            findings.addAll(guarded("store", context.messages()::doctor));
            boolean usable = findings.stream().noneMatch(finding -> finding.level() == Finding.Level.PROBLEM);
            findings.addAll(guarded("queues", this::queues));
            // Another program's relay could take a test row from a user's table, so that store makes its own test.
            if (usable && context.store().table() == null) {
                findings.add(new DeliveryCheck(context).run());
            }
            findings.addAll(guarded("archive", new Pruning(context, null)::doctor));
            findings.addAll(guarded("inbox", this::inbox));
        }
        findings.addAll(
                guarded("locks", () -> server.lockHolders(context.store().table())));
        findings.addAll(guarded("server", server::settings));
        findings.addAll(guarded("vacuum", server::vacuum));
        findings.addAll(guarded("slots", server::slots));
        findings.sort(Comparator.comparing(Finding::level));
        return List.copyOf(findings);
    }

    private static List<Finding> guarded(String check, Supplier<List<Finding>> work) {
        try {
            return work.get();
        } catch (AfterwordException e) {
            return List.of(Finding.problem(
                    check,
                    "This could not be checked: " + e.getMessage(),
                    "Fix the other problems, or run doctor as the role that the relay uses."));
        }
    }

    private List<Finding> schema() {
        try {
            context.messages().check();
        } catch (AfterwordException e) {
            if (Database.stateOf(e).equals("42501")) {
                return List.of(Finding.problem(
                        "rights",
                        "This role cannot read the store: " + e.getMessage(),
                        Rights.grants(context.database())));
            }
            // The store's own words end with the remedy.
            String text = String.valueOf(e.getMessage());
            int end = text.lastIndexOf(". ");
            return List.of(
                    end < 0
                            ? Finding.problem("schema", text, "Check the name of the schema or table, and its columns.")
                            : Finding.problem("schema", text.substring(0, end + 1), text.substring(end + 2)));
        }
        return List.of(
                context.hasSchema()
                        ? Finding.ok(
                                "schema",
                                "The schema " + context.database().schema() + " is at version "
                                        + Migrations.OUTBOX.installed(context.database()) + ".")
                        : Finding.warning(
                                "schema",
                                "The table " + context.name() + " is usable, but without Afterword's schema there"
                                        + " are no pauses, no list of relays and no record of replays.",
                                Migrations.REMEDY));
    }

    private List<Finding> queues() {
        Status status = StatusReader.read(context, destinations);
        var findings = new ArrayList<Finding>();
        status.watchedQueues().forEach(queue -> findings.addAll(queue(queue)));
        if (findings.isEmpty()) {
            findings.add(Finding.ok(
                    "queues",
                    status.relaysKnown()
                            ? "No queue is paused, has dead letters, or has messages that no relay serves."
                            : "No queue has dead letters."));
        }
        status.unrouted()
                .forEach((topic, count) -> findings.add(Finding.warning(
                        "topics",
                        "Messages published to " + topic + " had no subscriber: " + count + ".",
                        "Correct the topic's name, or catch a queue up with `afterword subscribe QUEUE " + topic
                                + " --since TIME`.")));
        status.schedules().stream()
                .filter(Status.ScheduleStatus::overdue)
                .forEach(schedule -> findings.add(Finding.warning(
                        "schedules",
                        "The schedule " + schedule.name() + " was due at " + schedule.next() + ", and has not fired.",
                        "Start a relay that declares it.")));
        status.problems().stream()
                .filter(problem ->
                        !problem.step().equals("capture") || status.slots().isEmpty())
                .forEach(problem -> findings.add(Finding.problem(
                        "relays", problem.toString(), "Remove the cause that this names. The relay keeps trying.")));
        status.slots().forEach(slot -> capture(slot).ifPresent(findings::add));
        if (!status.slots().isEmpty()) {
            findings.addAll(context.database().query(INDEXES_NEEDED, Doctor::indexNeeded));
        }
        findings.addAll(probe(status.queues().stream()
                .map(Status.QueueStatus::name)
                .filter(name -> destinations.of(name).isPresent())
                .toList()));
        return findings;
    }

    private static List<Finding> queue(Status.QueueStatus queue) {
        String name = queue.name();
        var findings = new ArrayList<Finding>();
        long waiting = queue.backlog() + queue.delayed();
        if (!queue.served() && waiting > 0) {
            findings.add(new Finding(
                    queue.backlog() > 0 ? Finding.Level.PROBLEM : Finding.Level.WARNING,
                    "queues",
                    "No live relay serves " + name + " (messages waiting: " + waiting + ").",
                    "Start a relay with a route for " + name + ", or correct the name where it is staged."));
        }
        if (queue.paused()) {
            findings.add(Finding.warning(
                    "queues",
                    name + " was paused by " + queue.pausedBy() + ".",
                    "Run `afterword resume " + name + "` once the reason has passed."));
        }
        if (queue.breaker() != null) {
            findings.add(Finding.problem(
                    "queues",
                    "A relay cannot reach the destination of " + name + ": " + queue.breaker(),
                    "Bring the destination back, or correct its address. Delivery then resumes by itself."));
        }
        long failedJobs = queue.downstream() == null ? 0 : queue.downstream().failed();
        if (queue.dead() + failedJobs > 0) {
            findings.add(Finding.warning(
                    "dead letters",
                    name + " has dead letters: " + queue.dead()
                            + (queue.blockedKeys() > 0 ? "; keys that they block: " + queue.blockedKeys() : "")
                            + (failedJobs > 0 ? "; failed jobs behind its destination: " + failedJobs : "") + ".",
                    "See why with `afterword dead --queue " + name + "`, then replay or discard them."));
        }
        return findings;
    }

    private static Finding indexNeeded(ResultSet row) throws SQLException {
        return Finding.warning(
                "index",
                "No index leads to the unsent rows of " + row.getString(1) + ", so polls are slow.",
                row.getString(2));
    }

    private static Optional<Finding> capture(Status.Slot slot) {
        String what = "The capture " + slot.name();
        if (slot.problem() != null) {
            return Optional.of(Finding.problem(
                    "capture",
                    what + " needs attention: " + slot.problem(),
                    "Fix what that names. To give the capture up, run `afterword capture remove`."));
        }
        return Optional.of(Finding.warning(
                        "capture",
                        what + " is " + Durations.format(slot.lag()) + " behind.",
                        "Start a relay that has this capture, or give it up with `afterword capture remove`."))
                .filter(finding -> !slot.lag().isZero());
    }

    private List<Finding> inbox() {
        Duration memory = inboxMemory.get();
        Duration retention =
                context.liveRelays().longestRetention().orElse(context.store().defaultRetention());
        String text = "The inbox remembers ids for " + Durations.format(memory) + ", and sent messages are kept "
                + (retention == null ? "until you prune them" : "for " + Durations.format(retention));
        return List.of(
                retention != null && retention.compareTo(memory) > 0
                        ? Finding.warning(
                                "inbox",
                                text + ", so a replay can repeat an effect.",
                                "Give the inbox a memory of at least " + Durations.format(retention)
                                        + ", or shorten the retention.")
                        : Finding.ok("inbox", text + "."));
    }

    private List<Finding> probe(List<String> queues) {
        ExecutorService threads = Executors.newFixedThreadPool(PROBES_AT_ONCE, Threads.daemons("afterword-probe"));
        try {
            List<Future<String>> probes = threads.invokeAll(
                    queues.stream()
                            .<Callable<String>>map(queue -> () -> {
                                destinations.of(queue).orElseThrow().probe(queue);
                                return queue;
                            })
                            .toList(),
                    PROBE_TIMEOUT.toSeconds(),
                    TimeUnit.SECONDS);
            var findings = new ArrayList<Finding>();
            for (int i = 0; i < queues.size(); i++) {
                findings.add(probed(queues.get(i), probes.get(i)));
            }
            return findings;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new AfterwordException("Interrupted while probing the destinations", e);
        } finally {
            threads.shutdownNow();
        }
    }

    private static Finding probed(String queue, Future<String> probe) throws InterruptedException {
        String error;
        try {
            return Finding.ok("destination", "The destination of " + probe.get() + " can be reached.");
        } catch (ExecutionException e) {
            error = Destinations.describe(Objects.requireNonNullElse(e.getCause(), e));
        } catch (CancellationException e) {
            error = "no answer in " + Durations.format(PROBE_TIMEOUT);
        }
        return Finding.problem(
                "destination",
                "The destination of " + queue + " failed its check: " + error,
                "Check its address and credentials, and that it runs and can be reached from here.");
    }
}

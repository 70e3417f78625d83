package dev.afterword.webhook;

import static java.util.Objects.requireNonNull;

import dev.afterword.Outbox;
import dev.afterword.RateLimit;
import dev.afterword.Relay;
import dev.afterword.Subscription;
import dev.afterword.Topic;
import dev.afterword.admin.Admin;
import dev.afterword.admin.Replay;
import dev.afterword.admin.Selection;
import dev.afterword.support.Limits;
import dev.afterword.support.Texts;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The webhook endpoints that your customers register, kept in the outbox's database. Each is a queue that subscribes to
 * one tenant's topics. A change joins the caller's transaction, and relays follow it within a second of the commit.
 * Immutable and thread-safe. A bad value or an unknown name is an {@link IllegalArgumentException}, whose text is fit to
 * show to the customer.
 */
public final class Endpoints {
    /** Published, with no tenant, when a relay disables an endpoint, so that you can tell its customer. */
    public static final Topic<Endpoint.Disabled> DISABLED = Topic.of("endpoint.disabled", Endpoint.Disabled.class);

    private static final int LONGEST_PAGE = 1000;

    private static final String IN_SCOPE = " tenant = coalesce(?::text, tenant) ";
    private static final String LOCK_TENANT = "select pg_advisory_xact_lock(afterword.lock_id('endpoints of ' || ?))";
    private static final String COUNT = "select count(*) from afterword.endpoint where tenant = ?";
    private static final String INSERT = """
            insert into afterword.endpoint (topics, rate_attempts, rate_millis, encrypted, name, tenant)
            values (?::text[], ?::integer, ?::bigint, ?, ?, ?) on conflict do nothing
            """;
    private static final String UPDATE = """
            update afterword.endpoint
            set topics = ?::text[], rate_attempts = ?::integer, rate_millis = ?::bigint, encrypted = ?, revision = default
            where name = ? and tenant = ?
            """;
    private static final String DISABLE = """
            with changed as (update afterword.endpoint set disabled_because = ? where name = ? returning name)
            insert into afterword.queue (name, paused_at, paused_by) select 'endpoint.' || name, now(), 'disabled' from changed
            on conflict (name) do update set paused_at = now(), paused_by = excluded.paused_by
            """;
    private static final String ENABLE = """
            update afterword.endpoint
            set disabled_because = null, failing_since = null, replay_since = least(replay_since, ?::timestamptz) where name = ?
            """;
    private static final String RESUME = """
            update afterword.queue set paused_at = null, paused_by = null, unreachable_since = null where name = ?
            """;
    private static final String REMOVE = """
            with removed as (delete from afterword.endpoint where name = ? returning name),
                forgotten as (delete from afterword.endpoint_attempt where endpoint in (select name from removed))
            insert into afterword.endpoint_removal (name) select name from removed
            on conflict (name) do update set removed_at = excluded.removed_at, withdrawn = false
            """;
    private static final String ATTEMPTS = """
            select * from afterword.endpoint_attempt
            where (?::text is null or tenant = ?) and (?::text is null or endpoint = ?) and id < ? order by id desc limit ?
            """;

    private final EndpointSettings settings;
    private final EndpointSql sql;
    private final @Nullable String scope;

    Endpoints(EndpointSettings settings, @Nullable String scope) {
        this.settings = settings;
        sql = settings.sql();
        this.scope = scope;
    }

    /** Each key is 32 bytes in base64. The first encrypts; to rotate, give the new one and then the old one. */
    public static EndpointsBuilder builder(Outbox outbox, String... keys) {
        return new EndpointsBuilder(outbox, new EndpointKeys(List.of(keys)));
    }

    /** The same for one customer: another tenant's endpoints, log and messages are then as if they did not exist. */
    public Endpoints ofTenant(String tenant) {
        checkScope(requireNonNull(tenant, "The tenant is null"));
        return new Endpoints(settings, tenant);
    }

    /** Makes this relay deliver to all endpoints, present and future. */
    public Relay.Builder servedBy(Relay.Builder relay) {
        return relay.task(started -> new EndpointService(settings, started));
    }

    /** Adds an endpoint, and returns its new signing secret. Show that to the customer now: no call returns it again. */
    public String add(Connection tx, Endpoint endpoint) {
        String secret = WebhookSecret.generate();
        add(tx, endpoint, secret);
        return secret;
    }

    /** Adds an endpoint whose customer has a signing secret already. */
    public void add(Connection tx, Endpoint endpoint, String secret) {
        checkTransaction(tx);
        checkScope(endpoint.tenant());
        WebhookSecret.parseAll(secret);
        settings.policy().check(endpoint.parsedUrl().host());
        sql.query(tx, LOCK_TENANT, row -> true, endpoint.tenant());
        if (sql.query(tx, COUNT, row -> row.getInt(1), endpoint.tenant()).get(0) >= settings.mostPerTenant()) {
            throw new IllegalArgumentException(
                    "The tenant has reached its limit of " + settings.mostPerTenant() + " endpoints");
        }
        if (!write(
                tx,
                INSERT,
                endpoint,
                new EndpointSecrets(endpoint.url(), endpoint.headers(), secret, "", Instant.EPOCH))) {
            throw new IllegalArgumentException("The endpoint name " + endpoint.name() + " is taken");
        }
        subscribe(tx, endpoint.name(), endpoint.tenant(), endpoint.topics(), null);
    }

    /** Changes an endpoint's URL, topics, headers or rate. Messages that wait go to the new URL. */
    public Endpoint update(Connection tx, String name, UnaryOperator<Endpoint> change) {
        StoredEndpoint row = lock(tx, name);
        Endpoint before = row.state(settings.keys()).endpoint();
        Endpoint after = change.apply(before);
        if (!after.name().equals(name) || !after.tenant().equals(row.tenant())) {
            throw new IllegalArgumentException("An endpoint's name and tenant cannot change");
        }
        if (!after.url().equals(before.url())) {
            settings.policy().check(after.parsedUrl().host());
        }
        write(tx, UPDATE, after, row.secrets(settings.keys()).with(after));
        if (row.disabledBecause() == null) {
            subscribe(tx, name, row.tenant(), after.topics(), null);
            unsubscribe(tx, row, after.topics());
        }
        return after;
    }

    /** Makes a new signing secret and returns it. For the overlap, requests are signed with the old one too. */
    public String rotate(Connection tx, String name, Duration overlap) {
        Limits.checkAtLeast("The overlap", overlap, Duration.ZERO);
        StoredEndpoint row = lock(tx, name);
        EndpointSecrets old = row.secrets(settings.keys());
        String secret = WebhookSecret.generate();
        write(
                tx,
                UPDATE,
                row.state(settings.keys()).endpoint(),
                new EndpointSecrets(
                        old.url(),
                        old.headers(),
                        secret,
                        old.secret(),
                        Instant.now().plus(overlap)));
        return secret;
    }

    /** The endpoint gets no new messages, and those that it has wait. False if it was disabled already. */
    public boolean disable(Connection tx, String name, String reason) {
        StoredEndpoint row = lock(tx, name);
        if (row.disabledBecause() != null) {
            return false;
        }
        sql.update(tx, DISABLE, Texts.line(reason), name);
        unsubscribe(tx, row, List.of());
        return true;
    }

    /**
     * Lets an endpoint's waiting and new messages go again.
     *
     * @param since if not null, it also gets the retained messages that it has missed, and its dead letters, from then on
     */
    public void enable(Connection tx, String name, @Nullable Instant since) {
        StoredEndpoint row = lock(tx, name);
        Instant from = since == null || since.isAfter(row.createdAt()) ? since : row.createdAt();
        subscribe(tx, name, row.tenant(), row.topics(), from);
        sql.update(tx, ENABLE, from, name);
        sql.update(tx, RESUME, row.queue());
    }

    /** Deletes an endpoint and its delivery log. Its backlog is never sent; a relay cancels it after the commit. */
    public void remove(Connection tx, String name) {
        StoredEndpoint row = lock(tx, name);
        unsubscribe(tx, row, List.of());
        sql.update(tx, REMOVE, name);
        sql.update(tx, RESUME, row.queue());
    }

    /** Cancels the backlogs of removed endpoints now, as a relay would within a second. */
    public void withdrawBacklogs() {
        EndpointService.withdraw(settings, List.of());
    }

    public Optional<Endpoint.State> find(String name) {
        return row(name).map(row -> row.state(settings.keys()));
    }

    /** By name. {@code after} is empty, or the last name of the page before. */
    public List<Endpoint.State> list(String after, int limit) {
        Limits.checkBetween("The limit", limit, 1, LONGEST_PAGE);
        return sql
                .query(
                        StoredEndpoint.SELECT + IN_SCOPE + "and name > ? order by name limit ?",
                        StoredEndpoint::read,
                        scope,
                        after,
                        limit)
                .stream()
                .map(row -> row.state(settings.keys()))
                .toList();
    }

    /** The delivery log of one endpoint, or with null of all, newest first. {@code before} is null, or the last id of the page before. */
    public List<Endpoint.Attempt> attempts(@Nullable String name, @Nullable Long before, int limit) {
        Limits.checkBetween("The limit", limit, 1, LONGEST_PAGE);
        return sql.query(
                ATTEMPTS,
                Endpoints::attempt,
                scope,
                scope,
                name,
                name,
                Objects.requireNonNullElse(before, Long.MAX_VALUE),
                limit);
    }

    /** Sends a delivered message or a dead letter to this endpoint again. False if it has no such message. */
    public boolean sendAgain(String name, UUID messageId) {
        StoredEndpoint row = row(name).orElseThrow(() -> unknown(name));
        Admin admin = settings.outbox().admin();
        for (Selection kind : List.of(Selection.deadLetters(), Selection.sentMessages())) {
            Selection one = kind.withId(messageId).inQueue(row.queue()).ofTenant(row.tenant());
            if (admin.replay(one, Replay.DEFAULT.beyondInboxMemory(true)).messages() > 0) {
                return true;
            }
        }
        return false;
    }

    /** Posts a signed sample from this process, even to a disabled endpoint, and returns the reply. It stores nothing. */
    public Endpoint.Attempt test(String name) throws InterruptedException {
        return SampleDelivery.send(settings, row(name).orElseThrow(() -> unknown(name)));
    }

    private Optional<StoredEndpoint> row(String name) {
        return sql.query(StoredEndpoint.SELECT + IN_SCOPE + "and name = ?", StoredEndpoint::read, scope, name).stream()
                .findFirst();
    }

    private StoredEndpoint lock(Connection tx, String name) {
        checkTransaction(tx);
        return sql
                .query(
                        tx,
                        StoredEndpoint.SELECT + IN_SCOPE + "and name = ? for update",
                        StoredEndpoint::read,
                        scope,
                        name)
                .stream()
                .findFirst()
                .orElseThrow(() -> unknown(name));
    }

    private boolean write(Connection tx, String statement, Endpoint endpoint, EndpointSecrets secrets) {
        RateLimit rate = endpoint.rate();
        return sql.update(
                        tx,
                        statement,
                        endpoint.topics().toArray(String[]::new),
                        rate == null ? null : rate.attempts(),
                        rate == null ? null : rate.period().toMillis(),
                        settings.keys()
                                .encrypt(StoredEndpoint.owner(endpoint.name(), endpoint.tenant()), secrets.write()),
                        endpoint.name(),
                        endpoint.tenant())
                > 0;
    }

    private void subscribe(Connection tx, String name, String tenant, List<String> topics, @Nullable Instant since) {
        topics.forEach(topic ->
                settings.outbox().subscribe(tx, new Subscription(Endpoint.QUEUE_PREFIX + name, topic, tenant, since)));
    }

    private void unsubscribe(Connection tx, StoredEndpoint row, List<String> except) {
        row.topics().stream()
                .filter(topic -> !except.contains(topic))
                .forEach(topic -> settings.outbox()
                        .unsubscribe(tx, Subscription.of(row.queue(), topic).withTenant(row.tenant())));
    }

    // Staging nothing does nothing, except that it refuses a connection in auto-commit.
    private void checkTransaction(Connection tx) {
        settings.outbox().stageAll(tx, List.of());
    }

    private void checkScope(String tenant) {
        if (scope != null && !scope.equals(tenant)) {
            throw new IllegalArgumentException("Only the tenant " + Texts.quote(scope) + " can be reached from here");
        }
    }

    private static IllegalArgumentException unknown(String name) {
        return new IllegalArgumentException("There is no endpoint " + Texts.quote(name));
    }

    private static Endpoint.Attempt attempt(ResultSet row) throws SQLException {
        return new Endpoint.Attempt(
                row.getLong("id"),
                row.getString("endpoint"),
                row.getObject("message_id", UUID.class),
                row.getString("topic"),
                row.getInt("attempt"),
                requireNonNull(EndpointSql.instant(row, "at")),
                Duration.ofMillis(row.getInt("millis")),
                row.getBoolean("delivered"),
                row.getObject("status", Integer.class),
                row.getString("snippet"));
    }
}

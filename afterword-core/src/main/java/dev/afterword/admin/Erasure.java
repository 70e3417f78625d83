package dev.afterword.admin;

import static java.util.Objects.requireNonNull;

import dev.afterword.support.Limits;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which messages {@link Admin#erase} removes: those that meet every condition that is given. There must be one.
 *
 * @param queue with it, a published message leaves only this subscriber
 * @param key the key that messages are ordered by
 * @param ids empty for any id
 */
public record Erasure(
        @Nullable String tenant,
        @Nullable String queue,
        @Nullable String key,
        List<UUID> ids) {

    public Erasure {
        Limits.checkKey("tenant", tenant);
        Limits.checkKey("queue name", queue);
        Limits.checkKey("key", key);
        Limits.checkBetween("The number of ids", ids.size(), 0, Admin.LONGEST_LIST);
        ids = List.copyOf(ids);
        if (tenant == null && queue == null && key == null && ids.isEmpty()) {
            throw new IllegalArgumentException("Say what to erase: give a tenant, a queue, a key or ids");
        }
    }

    public static Erasure ofTenant(String tenant) {
        return new Erasure(tenant, null, null, List.of());
    }

    public static Erasure ofQueue(String queue) {
        return new Erasure(null, queue, null, List.of());
    }

    public static Erasure ofKey(String key) {
        return new Erasure(null, null, key, List.of());
    }

    public static Erasure ofIds(Collection<UUID> ids) {
        return new Erasure(null, null, null, List.copyOf(ids));
    }

    /** Narrows it to one queue. */
    public Erasure inQueue(String name) {
        return new Erasure(tenant, requireNonNull(name, "The queue is null"), key, ids);
    }

    /** The conditions as the audit log records them. It leaves the key out, as that may be the very data to erase. */
    @Override
    public String toString() {
        String named = ids.size() == 1 ? "message " + ids.get(0) : ids.size() + " ids";
        return Stream.of(
                        tenant == null ? null : "tenant " + tenant,
                        queue == null ? null : "queue " + queue,
                        key == null ? null : "one key",
                        ids.isEmpty() ? null : named)
                .filter(Objects::nonNull)
                .collect(Collectors.joining(", "));
    }
}

package dev.afterword;

import dev.afterword.internal.db.Json;
import dev.afterword.internal.store.Claims;
import dev.afterword.internal.store.InMemoryStore;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.UUID;

/** The simulation's store behaves like the real ones. */
class InMemoryStoreTest implements LaneContract {
    private final long start = System.nanoTime();
    private final InMemoryStore store = new InMemoryStore(() -> System.nanoTime() - start, 1000);

    @Override
    public List<UUID> stage(List<Draft> drafts) {
        return drafts.stream()
                .map(draft -> store.stage(
                        draft.queue(),
                        draft.key(),
                        draft.priority(),
                        Json.write(draft.payload()).getBytes(StandardCharsets.UTF_8)))
                .toList();
    }

    @Override
    public Claims claims(Duration lease) {
        return store.claims(lease);
    }

    @Override
    public long count(String status) {
        return store.count(InMemoryStore.Status.valueOf(status.toUpperCase(Locale.ROOT)));
    }

    @Override
    public Attempts attempts(UUID id) {
        InMemoryStore.Row row = store.row(id);
        return new Attempts(row.attempts, row.statusCode, row.error);
    }
}

package dev.afterword.internal.admin;

import dev.afterword.AfterwordException;
import dev.afterword.admin.Admin;
import dev.afterword.internal.db.Database;
import dev.afterword.internal.db.Sql;
import dev.afterword.internal.schema.Migrations;
import dev.afterword.internal.store.SharedState;
import dev.afterword.internal.store.Store;
import dev.afterword.internal.store.StoreAdmin;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;

/** Holds what every part of {@link Admin} needs: the store, its database, and the state that relays share. */
public record AdminContext(Database database, Store store, StoreAdmin messages, SharedState shared) {
    private static final String NOW = "select clock_timestamp() as now";

    public static AdminContext of(Database database, Store store) {
        Database bounded = database.withTimeout(StoreAdmin.TIMEOUT);
        return new AdminContext(bounded, store, store.admin(), new SharedState(bounded));
    }

    /** Tells this store's rows in the shared tables from another's. */
    String name() {
        return Objects.requireNonNullElse(store.table(), "");
    }

    Instant now() {
        return database.query(NOW, row -> Sql.instant(row, "now")).get(0);
    }

    /** Whether Afterword's schema is there, as it always is for a log that has passed its check. */
    boolean hasSchema() {
        return store.table() == null || shared.installed();
    }

    void requireSchema(String what) {
        if (!hasSchema()) {
            throw new AfterwordException(what + " needs Afterword's schema beside the table " + store.table()
                    + ", which has no place for it. " + Migrations.REMEDY);
        }
    }

    LiveRelays liveRelays() {
        return hasSchema()
                ? new LiveRelays(true, shared.relays(store.table()), shared.pauses())
                : new LiveRelays(false, List.of(), Map.of());
    }

    /** The message with this UUID, or with this id of its row. UUID.fromString alone would take one that lost a digit. */
    UUID messageId(String text) {
        return text.matches("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}")
                ? UUID.fromString(text)
                : messages().messageId(text);
    }
}

package dev.afterword.spring;

import dev.afterword.admin.Admin;
import java.util.LinkedHashMap;
import java.util.Map;

/** An {@link Admin} for each outbox by name, in their order, so that health, gauges and alerts overlook none. */
record Admins(Map<String, Admin> byOutbox) {
    static Admins of(Outboxes outboxes, Admin ofFirst) {
        var admins = new LinkedHashMap<String, Admin>();
        for (Outboxes.Database database : outboxes.databases()) {
            admins.put(
                    database.name(),
                    admins.isEmpty() ? ofFirst : database.outbox().admin());
        }
        return new Admins(admins);
    }

    Admin first() {
        return byOutbox.values().iterator().next();
    }
}

package dev.afterword;

import dev.afterword.internal.log.LogStore;
import dev.afterword.internal.store.Store;
import javax.sql.DataSource;

class LogContractTest extends StoreContract implements LaneContract {
    @Override
    void install() {
        outbox(db.dataSource()).migrate();
    }

    @Override
    Outbox outbox(DataSource source) {
        return Outbox.on(source);
    }

    @Override
    Store store() {
        return new LogStore(database);
    }

    @Override
    String messages() {
        return "afterword.messages";
    }
}

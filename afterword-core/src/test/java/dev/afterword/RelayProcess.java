package dev.afterword;

import com.zaxxer.hikari.HikariDataSource;
import dev.afterword.testsupport.ChildProcess;
import dev.afterword.testsupport.TestDatabase;
import java.io.IOException;
import java.time.Duration;

/** A relay in a process of its own. It records each number in the table {@code received}, and prints it. */
public final class RelayProcess {
    static final String TABLE = "create table received (id uuid, n integer)";
    static final int HALT = -1;
    static final int AWAIT_INPUT_THEN_FAIL = -2;

    private RelayProcess() {}

    static ChildProcess start(TestDatabase db) throws IOException {
        return db.closing(ChildProcess.java(RelayProcess.class, db.url()));
    }

    public static void main(String[] arguments) {
        var pool = new HikariDataSource();
        pool.setJdbcUrl(arguments[0]);
        pool.setMinimumIdle(0);
        Handler<Integer> handler = message -> {
            System.out.println("got " + message.payload());
            if (message.payload() == HALT) {
                Runtime.getRuntime().halt(1);
            }
            if (message.payload() == AWAIT_INPUT_THEN_FAIL) {
                System.in.read();
                throw new RejectedException("stale");
            }
            TestDatabase.execute(pool, "insert into received values (?, ?)", message.id(), message.payload());
        };
        Relay relay = Outbox.on(pool)
                .relay()
                .lease(Duration.ofSeconds(1))
                .route(Route.to(Fixture.NUMBERS, handler).with(RouteOptions.DEFAULT.withConcurrency(4)))
                .start();
        Runtime.getRuntime().addShutdownHook(new Thread(relay::close));
        System.out.println("started");
    }
}

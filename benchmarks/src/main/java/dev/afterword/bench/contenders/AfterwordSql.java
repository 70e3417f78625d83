package dev.afterword.bench.contenders;

import dev.afterword.bench.harness.Payloads;
import dev.afterword.bench.harness.Run;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.stream.IntStream;

/** Afterword as a program in another language uses it: it stages by calling the SQL function. */
public final class AfterwordSql extends Afterword {
    public AfterwordSql(Run run) {
        super(run);
    }

    @Override
    public void stage(Connection tx, int number) throws SQLException {
        try (var call = tx.prepareStatement("select afterword.stage('bench', ?::json)")) {
            call.setString(1, Payloads.text(number));
            call.execute();
        }
    }

    @Override
    public void stageAll(Connection tx, int from, int to) throws SQLException {
        try (var call =
                tx.prepareStatement("select count(afterword.stage('bench', payload::json)) from unnest(?) payload")) {
            call.setObject(1, IntStream.range(from, to).mapToObj(Payloads::text).toArray(String[]::new));
            call.execute();
        }
    }
}

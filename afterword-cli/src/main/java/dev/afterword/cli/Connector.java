package dev.afterword.cli;

import dev.afterword.config.ConfigException;
import java.io.FileNotFoundException;
import java.security.cert.CertificateException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.ds.PGSimpleDataSource;

/**
 * Opens the connections of a pool. It reads the URL and {@code ~/.pgpass} anew each time, so that a rotated password
 * needs no restart, and it adds the remedy to errors about TLS.
 */
@SuppressWarnings("serial")
final class Connector extends PGSimpleDataSource {
    private static final String CANNOT_CONNECT = "08001";
    private static final String REJECTED = "08004";

    private final transient DatabaseUrl url;
    private final transient List<String> defaults;

    Connector(DatabaseUrl url, List<String> defaults) {
        this.url = url;
        this.defaults = defaults;
    }

    @Override
    public Connection getConnection(@Nullable String user, @Nullable String password) throws SQLException {
        var source = new PGSimpleDataSource();
        try {
            source.setUrl(url.current().jdbc(defaults));
        } catch (ConfigException | IllegalArgumentException e) {
            // The file may be in the middle of being replaced, so this counts as an outage.
            throw new SQLException(e.getMessage(), CANNOT_CONNECT, e);
        }
        Connection connection;
        try {
            connection = source.getConnection();
        } catch (SQLException e) {
            String remedy = tlsRemedy(e);
            throw remedy == null ? e : new SQLException(e.getMessage() + " " + remedy, REJECTED);
        }
        try {
            adaptToPooler(connection);
            return connection;
        } catch (SQLException e) {
            connection.close();
            throw e;
        }
    }

    /**
     * Behind a transaction pooler, the next statement may reach a session that has not prepared it. A pooler shows
     * itself by the process id that it makes up for cancel requests.
     */
    private static void adaptToPooler(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet backend = statement.executeQuery("select pg_backend_pid()")) {
            PGConnection driver = connection.unwrap(PGConnection.class);
            if (backend.next() && backend.getInt(1) != driver.getBackendPID()) {
                driver.setPrepareThreshold(0);
            }
        }
    }

    private static @Nullable String tlsRemedy(SQLException failure) {
        String message = String.valueOf(failure.getMessage());
        if (causedBy(failure, FileNotFoundException.class) && message.contains("root certificate")) {
            return "Set sslrootcert or PGSSLROOTCERT to the file of the server's CA, or to `system` for a public CA.";
        }
        if (causedBy(failure, CertificateException.class)) {
            return "The server's certificate is not trusted. Check that it has not expired, and set sslrootcert or"
                    + " PGSSLROOTCERT to the file of the CA that signed it.";
        }
        if (message.contains("could not be verified")) {
            return "Connect by a name that the server's certificate lists, or check only its CA with sslmode=verify-ca.";
        }
        if (message.contains("does not support SSL")) {
            return "Set ssl = on in the server, or lower sslmode or PGSSLMODE if clear text is acceptable.";
        }
        return null;
    }

    private static boolean causedBy(Throwable failure, Class<? extends Exception> kind) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).anyMatch(kind::isInstance);
    }
}

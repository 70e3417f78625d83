package dev.afterword.cli;

import dev.afterword.config.ConfigException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import org.jspecify.annotations.Nullable;
import org.postgresql.plugin.AuthenticationPlugin;
import org.postgresql.plugin.AuthenticationRequestType;
import org.postgresql.util.PSQLException;
import org.postgresql.util.PSQLState;

/**
 * Gives the JDBC driver the password that the URL's file holds now. Capture connects by a fixed URL and not through the
 * pool, so this is how it learns of a rotated password. It is public because the driver creates it.
 */
public final class PasswordFromUrlFile implements AuthenticationPlugin {
    /** The connection parameter that names the file. */
    static final String FILE = "afterwordUrlFile";

    private final Path file;

    public PasswordFromUrlFile(Properties parameters) {
        file = Path.of(parameters.getProperty(FILE));
    }

    @Override
    public char @Nullable [] getPassword(AuthenticationRequestType type) throws PSQLException {
        try {
            String password = DatabaseUrl.read(file, Map.of()).password();
            return password == null ? null : password.toCharArray();
        } catch (ConfigException | IllegalArgumentException e) {
            throw new PSQLException(e.getMessage(), PSQLState.CONNECTION_UNABLE_TO_CONNECT, e);
        }
    }
}

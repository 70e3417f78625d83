package dev.afterword.cli;

import dev.afterword.support.Texts;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGProperty;

/**
 * Turns the parameters of a database URL, and libpq's environment variables, into the JDBC driver's parameters. The
 * driver ignores what it does not know, which would turn a typo in {@code sslmode} into a connection in clear text. So
 * each setting is either honoured or refused here.
 */
final class DriverParameters {
    private static final Map<String, String> DRIVER_NAMES = Stream.of(PGProperty.values())
            .map(PGProperty::getName)
            .collect(Collectors.toMap(DriverParameters::normalized, name -> name));
    private static final Map<String, String> LIBPQ_NAMES =
            Map.of("targetsessionattrs", "targetServerType", "requiressl", "sslmode", "keepalives", "tcpKeepAlive");
    private static final Map<String, String> LIBPQ_VALUES = Map.of(
            "targetsessionattrs=read-write", "primary",
            "targetsessionattrs=read-only", "secondary",
            "targetsessionattrs=standby", "secondary",
            "targetsessionattrs=prefer-standby", "preferSecondary",
            "requiressl=1", "require",
            "requiressl=0", "prefer",
            "keepalives=1", "true",
            "keepalives=0", "false");
    private static final Map<String, List<String>> CHOICES = Map.of(
            "ssl", List.of("true", "false"),
            "sslmode", List.of("disable", "allow", "prefer", "require", "verify-ca", "verify-full"),
            "sslNegotiation", List.of("postgres", "direct"),
            "channelBinding", List.of("disable", "prefer", "require"));
    private static final Set<String> ADDRESS_PARTS = Set.of("host", "hostaddr", "port", "dbname");

    // Each is PG followed by the name of a parameter. Where two set the same parameter, the first wins.
    private static final List<String> VARIABLES = List.of(
            "PGPASSWORD",
            "PGSSLMODE",
            "PGREQUIRESSL",
            "PGSSLROOTCERT",
            "PGSSLCERT",
            "PGSSLKEY",
            "PGSSLNEGOTIATION",
            "PGCHANNELBINDING",
            "PGREQUIREAUTH",
            "PGGSSENCMODE");
    private static final List<String> UNSUPPORTED_VARIABLES =
            List.of("PGSSLCRL", "PGSSLCRLDIR", "PGSSLMINPROTOCOLVERSION", "PGSSLMAXPROTOCOLVERSION");

    private final Map<String, String> values = new LinkedHashMap<>();
    private boolean passwordInQuery;

    static boolean isKnown(String name) {
        return driverName(name) != null;
    }

    /** Adds a parameter that already has the driver's name. */
    void add(String name, String value) {
        values.put(name, value);
    }

    void addFromQuery(String written, String value) {
        if (ADDRESS_PARTS.contains(normalized(written))) {
            throw new IllegalArgumentException("The database URL gives " + normalized(written)
                    + " as a parameter. Write it as postgres://user@host:port/name; Unix sockets are not supported.");
        }
        String name = driverName(written);
        if (name == null) {
            // It may be the rest of a password with an & in it.
            throw new IllegalArgumentException("The database URL has an unknown parameter "
                    + (passwordInQuery ? "after its password, in which & must be written %26" : Texts.quote(written))
                    + ". Correct or remove it.");
        }
        passwordInQuery |= name.endsWith("password");
        boolean bareSsl = name.equals("ssl") && value.isEmpty();
        values.put(name, driverValue("The database URL's " + name, written, name, bareSsl ? "true" : value));
    }

    /** The parameters, with those that the URL leaves out taken from the environment. */
    Map<String, String> resolve(Map<String, String> environment) {
        if ("true".equals(values.get("ssl"))) {
            values.putIfAbsent("sslmode", "verify-full");
        }
        for (String variable : VARIABLES) {
            String value = environment.getOrDefault(variable, "");
            String written = variable.substring("PG".length());
            String name = driverName(written);
            if (name != null && !value.isEmpty()) {
                values.computeIfAbsent(name, absent -> driverValue(variable, written, name, value));
            }
        }
        for (String variable : UNSUPPORTED_VARIABLES) {
            if (!environment.getOrDefault(variable, "").isEmpty() && !"disable".equals(values.get("sslmode"))) {
                throw new IllegalArgumentException(variable + " is set, but the JDBC driver cannot honour it. Unset it,"
                        + " and configure the JVM instead, as docs/deployment.md describes under TLS.");
            }
        }
        applyRootCertificate();
        return values;
    }

    // To libpq, naming the root certificates is a request to verify the server with them.
    private void applyRootCertificate() {
        if (values.remove("sslrootcert", "system")) {
            if (!values.computeIfAbsent("sslmode", absent -> "verify-full").equals("verify-full")) {
                throw new IllegalArgumentException("The database URL's sslrootcert=system needs sslmode=verify-full");
            }
            values.putIfAbsent("sslfactory", "org.postgresql.ssl.DefaultJavaSSLFactory");
        } else if (values.containsKey("sslrootcert")) {
            values.replace("sslmode", "require", "verify-ca");
        }
    }

    private static @Nullable String driverName(String written) {
        return LIBPQ_NAMES.getOrDefault(normalized(written), DRIVER_NAMES.get(normalized(written)));
    }

    private static String driverValue(String what, String written, String name, String value) {
        String lower = value.strip().toLowerCase(Locale.ROOT);
        List<String> choices = CHOICES.get(name);
        String translated =
                LIBPQ_VALUES.getOrDefault(normalized(written) + "=" + lower, choices == null ? value : lower);
        if (choices != null && !choices.contains(translated)) {
            throw new IllegalArgumentException(what + " must be one of " + String.join(", ", choices));
        }
        return translated;
    }

    /** libpq's connect_timeout is the driver's connectTimeout. */
    private static String normalized(String name) {
        return name.toLowerCase(Locale.ROOT).replace("_", "");
    }
}

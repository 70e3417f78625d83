package dev.afterword.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.Driver;
import org.postgresql.PGProperty;

/** A database's address, as libpq or JDBC writes it. Its text is never shown, as it may hold a password. */
final class DatabaseUrl {
    private static final String JDBC = "jdbc:postgresql:";
    // The credentials run to the last @ before the query, so a password may hold @, / and # unescaped.
    private static final Pattern URL =
            Pattern.compile("(?i)(?:jdbc:)?postgres(?:ql)?://(?:(?<user>[^:/?]*)(?::(?<password>[^?]*))?@)?"
                    + "(?<hosts>[\\w.,:\\[\\]-]*)(?:/(?<database>[^?@=]*))?(?:\\?(?<query>.*))?");
    private static final Pattern CREDENTIALS = Pattern.compile("(?<=://)\\S*(?=@)|(?<=password=)[^&\\s']*");
    private static final Map<String, String> LIBPQ_NAMES = Map.of(
            "application_name", "ApplicationName",
            "connect_timeout", "connectTimeout",
            "channel_binding", "channelBinding",
            "sslnegotiation", "sslNegotiation",
            "gssencmode", "gssEncMode");
    private static final Map<String, String> DRIVER_NAMES = Stream.of(PGProperty.values())
            .map(PGProperty::getName)
            .collect(Collectors.toMap(name -> name.toLowerCase(Locale.ROOT), name -> name));
    private static final String HOST = "(?:[\\w.-]+|\\[[\\p{XDigit}:.]+])(?::\\d+)?";
    private static final Pattern HOSTS = Pattern.compile(HOST + "(?:," + HOST + ")*+");
    private static final Set<String> ADDRESS_PARTS = Set.of("host", "hostaddr", "port", "dbname");

    private final String address;
    private final List<String> parameters;

    private DatabaseUrl(String address, List<String> parameters) {
        this.address = address;
        this.parameters = parameters;
    }

    static DatabaseUrl parse(String text, @Nullable String fallbackPassword) {
        Matcher url = URL.matcher(text.strip());
        if (!url.matches()) {
            throw invalid();
        }
        var parameters = new ArrayList<String>();
        if (fallbackPassword != null) {
            parameters.add("password=" + URLEncoder.encode(fallbackPassword, UTF_8));
        }
        for (String part : List.of("user", "password")) {
            if (!group(url, part).isEmpty()) {
                parameters.add(part + "=" + keepPlus(group(url, part)));
            }
        }
        boolean jdbc = url.group().regionMatches(true, 0, JDBC, 0, JDBC.length());
        Pattern.compile("&")
                .splitAsStream(group(url, "query"))
                .forEach(parameter -> parameters.add(forDriver(jdbc ? parameter : keepPlus(parameter))));
        String hosts = group(url, "hosts").replaceFirst("^(?=:\\d|$)", "localhost");
        var parsed = new DatabaseUrl(JDBC + "//" + hosts + "/" + keepPlus(group(url, "database")), parameters);
        if (!HOSTS.matcher(hosts).matches() || Driver.parseURL(parsed.jdbc(List.of()), null) == null) {
            throw invalid();
        }
        return parsed;
    }

    static String hideCredentials(String text) {
        return CREDENTIALS.matcher(text).replaceAll("***");
    }

    /** The JDBC URL, with these {@code name=value} settings where the user gave none. */
    String jdbc(List<String> defaults) {
        return address + "?"
                + Stream.concat(defaults.stream(), parameters.stream()).collect(Collectors.joining("&"));
    }

    /** The hosts and the database. */
    @Override
    public String toString() {
        return address.substring(JDBC.length() + "//".length());
    }

    // The driver ignores a name that it does not know, such as sslMode for sslmode.
    private static String forDriver(String parameter) {
        String written = parameter.replaceFirst("=.*", "");
        String value = parameter.substring(written.length());
        String lower = written.toLowerCase(Locale.ROOT);
        if (ADDRESS_PARTS.contains(lower)) {
            throw new IllegalArgumentException("The database URL gives " + lower
                    + " as a parameter. Write it as postgres://user@host:port/name; Unix sockets are not supported.");
        }
        String name = LIBPQ_NAMES.getOrDefault(lower, DRIVER_NAMES.get(lower));
        // Either way a password has slipped into another part, which errors would show.
        boolean cutAtQuestionMark = name == null && parameter.contains("@");
        boolean wronglyJoined =
                !lower.endsWith("password") && value.toLowerCase(Locale.ROOT).contains("password=");
        if (cutAtQuestionMark || wronglyJoined) {
            throw invalid();
        }
        return Objects.requireNonNullElse(name, written) + value;
    }

    // To libpq these are themselves; to the driver, a space and a separator.
    private static String keepPlus(String text) {
        return text.replace("+", "%2B").replace("&", "%26");
    }

    private static String group(Matcher url, String name) {
        return Objects.requireNonNullElse(url.group(name), "");
    }

    private static IllegalArgumentException invalid() {
        return new IllegalArgumentException(
                "The database URL is not valid. Write postgres://user:password@host:5432/name"
                        + " or jdbc:postgresql://host:5432/name?user=…&password=…, and in a password write % as %25 and ? as %3F.");
    }
}

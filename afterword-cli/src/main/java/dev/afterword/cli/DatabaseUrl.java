package dev.afterword.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.afterword.config.relay.ConfigFile;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.Driver;

/** A database's address, as libpq or JDBC writes it. Its text is never shown, as it may hold a password. */
final class DatabaseUrl {
    private static final String JDBC = "jdbc:postgresql:";
    // The credentials run to the last @ before the query, so a password may hold @, / and # unescaped.
    private static final Pattern URL =
            Pattern.compile("(?i)(?:jdbc:)?postgres(?:ql)?://(?:(?<user>[^:/?]*)(?::(?<password>[^?]*))?@)?"
                    + "(?<hosts>[\\w.,:\\[\\]-]*)(?:/(?<database>[^?@=]*))?(?:\\?(?<query>.*))?");
    private static final Pattern CREDENTIALS = Pattern.compile("(?<=://)\\S*(?=@)|(?<=password=)[^&\\s']*");
    private static final String HOST = "(?:[\\w.-]+|\\[[\\p{XDigit}:.]+])(?::\\d+)?";
    private static final Pattern HOSTS = Pattern.compile(HOST + "(?:," + HOST + ")*+");

    private final String address;
    private final Map<String, String> parameters;
    private final Map<String, String> environment;
    private final @Nullable Path file;

    private DatabaseUrl(
            String address, Map<String, String> parameters, Map<String, String> environment, @Nullable Path file) {
        this.address = address;
        this.parameters = parameters;
        this.environment = environment;
        this.file = file;
    }

    /** Reads a URL. What it leaves open about the password and TLS comes from libpq's environment variables. */
    static DatabaseUrl parse(String text, Map<String, String> environment) {
        Matcher url = URL.matcher(text.strip());
        if (!url.matches()) {
            throw invalid();
        }
        var parameters = new DriverParameters();
        for (String part : List.of("user", "password")) {
            if (!group(url, part).isEmpty()) {
                parameters.add(part, decode(keepPlus(group(url, part))));
            }
        }
        boolean jdbc = url.group().regionMatches(true, 0, JDBC, 0, JDBC.length());
        String query = group(url, "query");
        for (String parameter : query.split("&", -1)) {
            String[] halves = (jdbc ? parameter : keepPlus(parameter)).split("=", 2);
            String value = halves.length == 2 ? decode(halves[1]) : "";
            // Either way a password has slipped into another part, which errors would show.
            boolean cutAtQuestionMark = query.contains("@") && !DriverParameters.isKnown(halves[0]);
            boolean wronglyJoined = !halves[0].toLowerCase(Locale.ROOT).endsWith("password")
                    && value.toLowerCase(Locale.ROOT).contains("password=");
            if (!parameter.isEmpty()) {
                if (cutAtQuestionMark || wronglyJoined) {
                    throw invalid();
                }
                parameters.addFromQuery(halves[0], value);
            }
        }
        String hosts = group(url, "hosts").replaceFirst("^(?=:\\d|$)", "localhost");
        String address = JDBC + "//" + hosts + "/" + keepPlus(group(url, "database"));
        var parsed = new DatabaseUrl(address, parameters.resolve(environment), environment, null);
        if (!HOSTS.matcher(hosts).matches() || Driver.parseURL(parsed.jdbc(List.of()), null) == null) {
            throw invalid();
        }
        return parsed;
    }

    /** Reads the URL in a file, and remembers the file so that the password in it can be rotated. */
    static DatabaseUrl read(Path file, Map<String, String> environment) {
        DatabaseUrl url = parse(ConfigFile.readSecret(file).reveal(), environment);
        return new DatabaseUrl(url.address, url.parameters, environment, file);
    }

    /** The URL as its file has it now. */
    DatabaseUrl current() {
        return file == null ? this : read(file, environment);
    }

    @Nullable
    String password() {
        return parameters.get("password");
    }

    /** A JDBC URL that stays valid when the password in the file changes. */
    String jdbcForRotation() {
        if (file == null || read(file, Map.of()).password() == null) {
            return jdbc(List.of());
        }
        return jdbc(List.of(
                "authenticationPluginClassName=" + PasswordFromUrlFile.class.getName(),
                PasswordFromUrlFile.FILE + "=" + URLEncoder.encode(file.toString(), UTF_8)));
    }

    static String hideCredentials(String text) {
        return CREDENTIALS.matcher(text).replaceAll("***");
    }

    /** The JDBC URL, with these {@code name=value} settings where the user gave none. */
    String jdbc(List<String> defaults) {
        Stream<String> own = parameters.entrySet().stream()
                .map(parameter -> parameter.getKey() + "=" + URLEncoder.encode(parameter.getValue(), UTF_8));
        return address + "?" + Stream.concat(defaults.stream(), own).collect(Collectors.joining("&"));
    }

    /** The hosts and the database. */
    @Override
    public String toString() {
        return address.substring(JDBC.length() + "//".length());
    }

    private static String decode(String text) {
        try {
            return URLDecoder.decode(text, UTF_8);
        } catch (IllegalArgumentException quotesTheText) {
            throw invalid();
        }
    }

    // libpq reads + and & literally, where the driver would read a space and a separator.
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

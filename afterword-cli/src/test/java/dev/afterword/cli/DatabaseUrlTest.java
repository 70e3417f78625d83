package dev.afterword.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.afterword.testsupport.Typos;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.Driver;

class DatabaseUrlTest {
    @Test
    void anyPasswordReachesTheDriver() {
        var random = new Random(1);
        for (int round = 0; round < 2000; round++) {
            String password = random.ints(1 + random.nextInt(10), 0, 16)
                    .mapToObj(i -> "a1@:/#+&=[] é!?%".substring(i, i + 1))
                    .collect(Collectors.joining());
            String written = random.nextBoolean()
                    ? URLEncoder.encode(password, UTF_8).replace("+", "%20")
                    : password.replace("%", "%25").replace("?", "%3F");

            Properties read =
                    parse("postgres://me:" + written + "@one:1,[::1]:2/shop?sslmode=require&connect_timeout=3");

            assertThat(read)
                    .as(password)
                    .containsAllEntriesOf(Map.of(
                            "user",
                            "me",
                            "password",
                            password,
                            "PGHOST",
                            "one,[::1]",
                            "PGPORT",
                            "1,2",
                            "PGDBNAME",
                            "shop",
                            "sslmode",
                            "require",
                            "connectTimeout",
                            "3"));
        }
        assertThat(parse("jdbc:postgresql://host/shop?user=a@b"))
                .containsEntry("user", "a@b")
                .containsEntry("password", "from+env");
    }

    @Test
    void aMangledUrlIsReadOrClearlyRefusedAndItsPasswordIsNeverShown() {
        List<String> mistyped = Typos.in(
                20_000,
                "postgres://me:hunter2@one:1,[::1]:2/shop?sslmode=require",
                "postgresql://me:hunter2@host",
                "jdbc:postgresql://host:5432/shop?user=me&password=hunter2&ssl=true");

        assertThat(mistyped.stream()
                        // Without these marks, nobody could tell the password from a name.
                        .filter(text -> text.matches("(?s).*(://me:[^@]*hunter2@|password=hunter2).*"))
                        .map(DatabaseUrlTest::assertSafe))
                .contains(true, false);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "postgres://me:1234?hunter2@host/shop",
                "postgres://me:a@hunter2?x@host/shop",
                "jdbc:postgresql://host/shop;user=me;password=hunter2",
                "jdbc:postgresql://host/shop?user=me?password=hunter2",
                "postgres://me:hunter2@,/shop",
                "postgres://me:hunter2@host:99999999999/shop"
            })
    void aUrlThatWouldBeMisreadIsRefused(String text) {
        assertThat(assertSafe(text)).isFalse();
    }

    @Test
    void aParameterInAnotherLetterCaseIsNotIgnored() {
        assertThat(parse("postgres://:6432/shop?sslMode=verify-full&Connect_Timeout=3"))
                .containsEntry("PGHOST", "localhost")
                .containsEntry("sslmode", "verify-full")
                .containsEntry("connectTimeout", "3");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''                              | PGSSLMODE=verify-full     | sslmode=verify-full
            sslmode=disable                 | PGSSLMODE=verify-full     | sslmode=disable
            ssl=true                        | PGSSLMODE=disable         | sslmode=verify-full
            ssl=false                       | PGSSLMODE=require         | sslmode=require
            ''                              | PGREQUIRESSL=1            | sslmode=require
            requiressl=1                    | PGSSLMODE=prefer          | sslmode=require
            sslmode=require                 | PGSSLROOTCERT=/a b/ca.pem | sslmode=verify-ca
            sslmode=verify-ca               | PGSSLROOTCERT=/a b/ca.pem | sslrootcert=/a b/ca.pem
            sslrootcert=system              | PGSSLMODE=                | sslmode=verify-full
            ''                              | PGSSLROOTCERT=system      | sslfactory=org.postgresql.ssl.DefaultJavaSSLFactory
            ''                              | PGCHANNELBINDING=require  | channelBinding=require
            require_auth=scram-sha-256      | OTHER=1                   | requireAuth=scram-sha-256
            target_session_attrs=read-write | OTHER=1                   | targetServerType=primary
            """)
    void whatLibpqWouldDoIsDone(String query, String variable, String expected) {
        String[] wanted = expected.split("=", 2);

        assertThat(Driver.parseURL(with(query, variable).jdbc(List.of()), null)).containsEntry(wanted[0], wanted[1]);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            sslmod=verify-full                 | OTHER=1               | sslmod
            password=hunter2&hunter2           | OTHER=1               | unknown parameter after its password
            sslmode=verify_full                | OTHER=1               | sslmode must be one of
            ssl=require                        | OTHER=1               | ssl must be one of
            ''                                 | PGSSLMODE=on          | PGSSLMODE must be one of
            ''                                 | PGSSLCRL=/crl.pem     | PGSSLCRL is set
            sslrootcert=system&sslmode=require | OTHER=1               | needs sslmode=verify-full
            """)
    void aSettingThatWouldBeIgnoredIsRefused(String query, String variable, String error) {
        assertThatThrownBy(() -> with(query, variable))
                .hasMessageContaining(error)
                .hasMessageNotContaining("hunter2");
    }

    private static DatabaseUrl with(String query, String variable) {
        String[] halves = variable.split("=", 2);
        return DatabaseUrl.parse("postgres://host/shop?" + query, Map.of(halves[0], halves[1]));
    }

    /** Whether the URL was read. The server quotes a user and a database that it does not know. */
    private static boolean assertSafe(String text) {
        Properties read;
        try {
            read = parse(text);
        } catch (IllegalArgumentException e) {
            assertThat(e)
                    .as(text)
                    .hasMessageStartingWith("The database URL")
                    .hasMessageNotContaining("hunter2")
                    .hasNoCause();
            return false;
        }
        assertThat(DatabaseUrl.parse(text, Map.of()) + " " + read.get("user") + " " + read.get("PGDBNAME"))
                .as(text)
                .doesNotContain("hunter2");
        return true;
    }

    private static Properties parse(String url) {
        return Driver.parseURL(
                DatabaseUrl.parse(url, Map.of("PGPASSWORD", "from+env")).jdbc(List.of("connectTimeout=5")), null);
    }
}

package dev.afterword.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.afterword.testsupport.Typos;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ServerUrlTest {
    @Test
    void takesAUrlApart() {
        ServerUrl url = parse(" HTTPS://m%40e:p@ss+%2F@print_shop/é%2F?a=%40#b\r\n");

        assertThat(List.of(url.scheme(), url.user(), url.password(), url.host(), url.port(), url.path(), url.query()))
                .isEqualTo(List.of("https", "m@e", "p@ss+/", "print_shop", 443, "/%C3%A9%2F", "a=%40"));
        assertThat(parse("https://shop.invalid/team@tenant").path()).isEqualTo("/team@tenant");
    }

    @Test
    void aMistypedUrlIsReadOrRefusedWithoutItsPassword() {
        for (String url :
                Typos.in(20_000, "https://me:hidden@shop.invalid:8443/a%20b?c=d", "https://me:hidden@[::1]")) {
            Throwable refusal = catchThrowable(() -> parse(url));
            if (refusal != null) {
                assertClear(url, refusal);
            }
        }
    }

    @Test
    void aPasswordThatWasNotEncodedNeverPassesForAHostOrAPort() {
        for (String password : Typos.in(20_000, "12hidden", "1234", "a@b")) {
            String url = "https://me:" + password + "@shop.invalid/a";
            try {
                ServerUrl read = parse(url);
                assertThat(read).as(url).hasToString("https://shop.invalid:443");
                assertThat(read.password()).isEqualTo(ServerUrl.decode(password));
            } catch (IllegalArgumentException refusal) {
                assertClear(url, refusal);
            }
        }
    }

    private static void assertClear(String url, Throwable refusal) {
        assertThat(refusal)
                .as(url)
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageStartingWith("The URL")
                .hasMessageNotContaining("hidden")
                .hasNoCause();
    }

    private static ServerUrl parse(String url) {
        return ServerUrl.parse("The URL", url, Map.of("https", 443));
    }
}

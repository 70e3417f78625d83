package dev.afterword.dashboard;

import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Gives each test a dashboard of its own, and a browser that is not signed in. */
abstract class WithBrowser {
    static Browser browser;

    @RegisterExtension
    final Shop shop = new Shop();

    Dashboard dashboard;

    @BeforeEach
    void start() {
        browser = browser == null ? new Browser() : browser;
        browser.driver.get("about:blank");
        browser.driver.executeCdpCommand("Network.clearBrowserCookies", Map.of());
        browser.errors();
        browser.display(1280, 960, "light");
        browser.pointAway();
        dashboard = shop.dashboard();
    }

    @AfterAll
    static void quit() {
        if (browser != null) {
            browser.close();
            browser = null;
        }
    }

    void open(String path) {
        browser.driver.get(dashboard.uri().resolve(path).toString());
    }

    void signIn() {
        browser.driver.get(dashboard.signInUri().toString());
    }
}

package dev.afterword.dashboard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.afterword.testsupport.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.logging.Level;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;
import org.openqa.selenium.logging.LoggingPreferences;

/** Headless Chromium. Its screenshots go to {@code target/screenshots}. */
final class Browser implements AutoCloseable {
    final ChromeDriver driver;

    Browser() {
        var logging = new LoggingPreferences();
        logging.enable(LogType.BROWSER, Level.SEVERE);
        var options = new ChromeOptions()
                .setBinary(Tools.require("chromium").toFile())
                .addArguments(
                        "--headless=new",
                        "--no-sandbox",
                        "--disable-dev-shm-usage",
                        "--disable-gpu",
                        "--hide-scrollbars");
        options.setCapability("goog:loggingPrefs", logging);
        driver = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(Tools.require("chromedriver").toFile())
                        .build(),
                options);
    }

    void display(int width, int height, String scheme) {
        driver.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
        driver.executeCdpCommand(
                "Emulation.setEmulatedMedia",
                Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", scheme))));
    }

    WebElement find(String selector) {
        return driver.findElement(By.cssSelector(selector));
    }

    List<WebElement> findAll(String selector) {
        return driver.findElements(By.cssSelector(selector));
    }

    /** Clicks the link or button whose text begins so, even if the page has just refreshed it. */
    void click(String text) {
        await().ignoreExceptionsInstanceOf(WebDriverException.class).until(() -> {
            driver.findElement(By.xpath(
                            "//main//*[self::a or self::button][starts-with(normalize-space(), '" + text + "')]"))
                    .click();
            return true;
        });
    }

    void pointAway() {
        new Actions(driver).moveToLocation(1, 1).perform();
    }

    /** Whether this element is wholly inside the window. */
    boolean inView(String selector) {
        return holds("(box => box.height > 0 && box.top >= 0 && box.bottom <= innerHeight && box.right <= innerWidth)"
                + "(document.querySelector('" + selector + "').getBoundingClientRect())");
    }

    void sees(String... texts) {
        await().ignoreExceptionsInstanceOf(WebDriverException.class)
                .untilAsserted(() -> assertThat(find("main").getText()).contains(texts));
    }

    boolean holds(String expression) {
        return (Boolean) driver.executeScript("return " + expression);
    }

    /** Script errors and refused resources since the last call. */
    List<String> errors() {
        return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
                .map(LogEntry::getMessage)
                .toList();
    }

    void shoot(String name) throws IOException {
        Files.write(
                Files.createDirectories(Path.of("target", "screenshots")).resolve(name + ".png"),
                driver.getScreenshotAs(OutputType.BYTES));
    }

    @Override
    public void close() {
        driver.quit();
    }
}

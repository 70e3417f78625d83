package dev.afterword.observe;

import static org.assertj.core.api.Assertions.assertThat;

import dev.afterword.testsupport.ChildProcess;
import dev.afterword.testsupport.Tools;
import org.junit.jupiter.api.Test;

class PrometheusRulesTest {
    @Test
    void theAlertingRulesPassTheirTestsInPrometheusItself() throws Exception {
        var command = new ProcessBuilder(
                        Tools.require("promtool").toString(), "test", "rules", "prometheus-rules-test.yml")
                .directory(Tools.checkout().resolve("config").toFile());

        try (var promtool = new ChildProcess(command)) {
            assertThat(promtool.process().waitFor()).as(promtool.output()).isZero();
        }
    }
}

package dev.afterword.bench;

import com.sun.management.OperatingSystemMXBean;
import dev.afterword.bench.harness.Child;
import dev.afterword.bench.harness.Run;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The hardware and the versions that a run used. */
final class Environment {
    private static final Pattern LIBRARY = Pattern.compile("(db-scheduler|transactionoutbox-core|debezium-embedded"
            + "|namastack-outbox-core|postgresql|HikariCP|kafka-clients|amqp-client|jetty-client|spring-boot)"
            + "-(\\d[^/]*)\\.jar$");

    private Environment() {}

    static Map<String, String> describe(String postgres) throws IOException {
        var system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
        var facts = new LinkedHashMap<String, String>();
        facts.put("Date", LocalDate.now(ZoneOffset.UTC).toString());
        facts.put("Processor", system.getAvailableProcessors() + " cores, " + processor());
        facts.put("Memory", Math.round(system.getTotalMemorySize() / (double) (1 << 30)) + " GiB");
        facts.put("System", system.getName() + " " + system.getVersion());
        facts.put("Java", System.getProperty("java.vm.name") + " " + System.getProperty("java.version"));
        facts.put("PostgreSQL", postgres);
        try (Child node = Child.node("--version")) {
            facts.put("Node", node.receive());
        }
        Pattern.compile(File.pathSeparator)
                .splitAsStream(System.getProperty("java.class.path"))
                .map(entry -> LIBRARY.matcher(new File(entry).getName()))
                .filter(Matcher::matches)
                .forEach(jar -> facts.put(jar.group(1), jar.group(2)));
        Results.JSON
                .readTree(Run.checkout().resolve("benchmarks/node/package.json"))
                .get("dependencies")
                .forEachEntry((name, version) -> facts.put(name, version.asString()));
        return facts;
    }

    private static String processor() throws IOException {
        Path linux = Path.of("/proc/cpuinfo");
        return (Files.exists(linux) ? Files.readAllLines(linux) : List.<String>of())
                .stream()
                        .filter(line -> line.startsWith("model name"))
                        .map(line -> line.substring(line.indexOf(':') + 1).strip())
                        .findFirst()
                        .orElse(System.getProperty("os.arch"));
    }
}

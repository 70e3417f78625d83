package dev.afterword.cli;

import dev.afterword.admin.Admin;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "doctor", description = "Check the installation, and say how to fix what is wrong.")
final class DoctorCommand extends DatabaseCommand {
    @Option(names = "--json", description = "Print JSON.")
    boolean json;

    DoctorCommand(SharedOptions shared) {
        super(shared);
    }

    @Override
    int run(Session session) {
        List<Admin.Finding> findings = session.admin().doctor();
        if (json) {
            new Json()
                    .with(
                            "findings",
                            findings.stream()
                                    .map(finding -> new Json()
                                            .with("level", level(finding))
                                            .with("check", finding.check())
                                            .with("text", finding.text())
                                            .with("remedy", finding.remedy())))
                    .print(terminal);
        } else {
            var table = new Table("LEVEL", "CHECK", "FINDING");
            for (Admin.Finding finding : findings) {
                table.row(level(finding), finding.check(), finding.text());
                if (finding.remedy() != null) {
                    ("Remedy: " + finding.remedy()).lines().forEach(line -> table.row("", "", line));
                }
            }
            table.print(terminal);
        }
        if (shared.config == null) {
            terminal.note("Give --config to check the destinations too.");
        }
        return findings.stream().anyMatch(finding -> finding.level() == Admin.Finding.Level.PROBLEM)
                ? Main.FAILED
                : Main.FINE;
    }

    private static String level(Admin.Finding finding) {
        return finding.level().name().toLowerCase(Locale.ROOT);
    }
}

package dev.afterword.cli;

import dev.afterword.Outbox;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "migrate", description = "Install or upgrade the schema.")
final class MigrateCommand extends DatabaseCommand {
    @Option(names = "--print", description = "Print the SQL for Flyway or Liquibase instead; needs no database.")
    boolean print;

    @Option(
            names = "--from",
            paramLabel = "VERSION",
            description = "With --print: the SQL that upgrades from this schema version. Release 0.1.0 has version 1.")
    @Nullable
    Integer from;

    MigrateCommand(SharedOptions shared) {
        super(shared);
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (!print && from != null) {
            throw new IllegalArgumentException("--from needs --print. Without both, migrate finds the version itself.");
        }
        if (!print) {
            return super.call();
        }
        String schema =
                shared.schema != null ? shared.schema : shared.settings().schema();
        terminal.out()
                .print(Outbox.migrationSql(
                        Objects.requireNonNullElse(schema, "afterword"), Objects.requireNonNullElse(from, 0)));
        return Main.FINE;
    }

    @Override
    int run(Session session) {
        terminal.line(
                session.outbox().migrate()
                        ? "The schema is installed and up to date."
                        : "The schema was already up to date.");
        return Main.FINE;
    }
}

package dev.afterword.cli;

import dev.afterword.Outbox;
import java.io.IOException;
import java.util.Objects;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "migrate", description = "Install or upgrade the schema.")
final class MigrateCommand extends DatabaseCommand {
    @Option(names = "--print", description = "Print the SQL for Flyway or Liquibase instead; needs no database.")
    boolean print;

    MigrateCommand(SharedOptions shared) {
        super(shared);
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (!print) {
            return super.call();
        }
        String schema =
                shared.schema != null ? shared.schema : shared.settings().schema();
        terminal.out().print(Outbox.migrationSql(Objects.requireNonNullElse(schema, "afterword")));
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

package dev.afterword.cli;

import dev.afterword.Inspection;
import org.snakeyaml.engine.v2.api.Dump;
import org.snakeyaml.engine.v2.api.DumpSettings;
import org.snakeyaml.engine.v2.common.FlowStyle;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** Prints a whole relay file for an outbox table, with its findings as comments, so that it can be saved and run. */
@Command(name = "inspect", description = "Print the relay settings for an outbox table that you have. Changes nothing.")
final class InspectCommand extends DatabaseCommand {
    @Parameters(paramLabel = "TABLE", description = "Its name, or schema.name.")
    String table = "";

    InspectCommand(SharedOptions shared) {
        super(shared);
    }

    @Override
    int run(Session session) {
        Inspection found = session.outbox().inspect(table);
        terminal.line("# " + Terminal.count(found.unsent(), "row") + " of " + table + " would be sent.");
        found.notes().forEach(note -> terminal.line("# " + note));
        var yaml = new Dump(
                DumpSettings.builder().setDefaultFlowStyle(FlowStyle.BLOCK).build());
        yaml.dumpToString(found.settings()).lines().forEach(terminal::line);
        terminal.line("queues:");
        terminal.line("  \"*\":  # every queue; any other destination may stand here");
        terminal.line("    webhook: {url: \"${WEBHOOK_URL}\", secret: \"${WEBHOOK_SECRET}\"}");
        return Main.FINE;
    }
}

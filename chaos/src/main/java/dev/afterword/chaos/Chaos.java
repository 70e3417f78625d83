package dev.afterword.chaos;

import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "chaos",
        mixinStandardHelpOptions = true,
        showDefaultValues = true,
        description = "Runs writers, three relays and a consumer under faults, and checks that nothing was lost.")
public final class Chaos implements Callable<Integer> {
    @Option(names = "--seed", description = "Decides the messages and the faults, though not their timing.")
    private long seed = 1;

    @Option(names = "--messages", description = "Committed messages, for each store.")
    private int messages = 20_000;

    @Option(names = "--faults", description = "Faults, for each store.")
    private int faults = Fault.values().length;

    @Option(names = "--store", split = ",", defaultValue = "log,table", description = "log, table or both.")
    private List<StoreKind> stores = List.of();

    @Option(names = "--plant", description = "Makes one mistake of each kind on purpose, to see it caught.")
    private boolean plant;

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Chaos())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(arguments));
    }

    @Override
    public Integer call() throws Exception {
        boolean clean = true;
        for (StoreKind store : stores) {
            Report report = new Run(new Plan(seed, store, messages, faults, plant), System.err::println).call();
            System.out.println(report);
            clean &= report.findings().clean();
        }
        return clean ? 0 : 1;
    }
}

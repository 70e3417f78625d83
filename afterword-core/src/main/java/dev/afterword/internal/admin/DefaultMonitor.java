package dev.afterword.internal.admin;

import dev.afterword.admin.Monitor;
import dev.afterword.admin.Status;
import dev.afterword.support.Limits;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Implements {@link Monitor} for any store: it checks the arguments, and leaves the work to one class for each kind. */
final class DefaultMonitor implements Monitor {
    private final AdminContext context;
    private final Samples samples;
    private final AlertStates alerts;

    DefaultMonitor(AdminContext context) {
        this.context = context;
        samples = new Samples(context);
        alerts = new AlertStates(context);
    }

    @Override
    public void remember(Status status) {
        samples.remember(status);
    }

    @Override
    public List<Sample> history(@Nullable String queue, Duration span) {
        Limits.checkKey("queue name", queue);
        context.messages().check();
        return samples.read(queue, Limits.checkPositive("The span", span));
    }

    @Override
    public boolean alert(String name, boolean firing, Runnable notification) {
        Limits.checkKey("alert's name", name);
        context.messages().check();
        return alerts.announce(name, firing, notification);
    }

    @Override
    public Set<String> firingAlerts() {
        context.messages().check();
        return alerts.firing();
    }
}

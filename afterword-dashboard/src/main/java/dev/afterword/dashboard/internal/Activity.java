package dev.afterword.dashboard.internal;

import dev.afterword.admin.Admin;
import java.util.List;
import java.util.Map;

/** Shows the audit log page by page, and stops an action that is still running, in whichever process that is. */
final class Activity {
    private static final int PAGE = 100;

    private Activity() {}

    static void list(Request request) {
        List<Admin.Action> actions =
                request.admin().actions(request.number("before", Long.MAX_VALUE, Long.MAX_VALUE), PAGE + 1);
        request.render(
                "activity", Map.of("actions", actions.stream().limit(PAGE).toList(), "more", actions.size() > PAGE));
    }

    static void stop(Request request) {
        boolean running = request.admin().stop(request.number("stop", 0, Long.MAX_VALUE));
        (running ? Confirmation.STOPPING : Confirmation.NOT_RUNNING).show(request, "/activity", "");
    }
}

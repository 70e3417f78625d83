# Alerting rules for Afterword. List this file under rule_files, and adjust the limits.
# Every process reports the same figures for the store, hence max by (queue). With several outboxes in one Prometheus,
# add the label that tells them apart to each "by", and write one absent() rule for each.
groups:
  - name: afterword
    rules:
      - alert: AfterwordLagHigh
        expr: max by (queue) (afterword_lag_seconds) > 60
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The oldest unsent message of {{ $labels.queue }} has waited {{ $value | humanizeDuration }}"
          description: "Run `afterword status`, then `afterword doctor`."

      - alert: AfterwordDeadLetters
        expr: max by (queue) (afterword_dead_letters) > 0
        labels: {severity: warning}
        annotations:
          summary: "Dead letters in {{ $labels.queue }}: {{ $value }}"
          description: "Run `afterword dead --queue {{ $labels.queue }}`, then replay or discard them."

      - alert: AfterwordMetricsAbsent
        expr: absent(afterword_store_up)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "No process reports on the outbox, so no other Afterword alert can fire"
          description: "Every relay is down or frozen, or scraping is broken."

      # A new outbox has no queue, and so no lag. One that had it within the day must not lose it.
      - alert: AfterwordLagAbsent
        expr: max by (queue) (present_over_time(afterword_lag_seconds[1d])) unless on () afterword_lag_seconds
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The lag of {{ $labels.queue }} is no longer reported"

      - alert: AfterwordDatabaseUnreadable
        expr: max(afterword_store_up) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "No process can read the outbox's database"

      - alert: AfterwordDestinationUnreachable
        expr: max by (queue) (afterword_breaker_open) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "A relay cannot reach the destination of {{ $labels.queue }}"

      - alert: AfterwordJobsWaiting
        expr: max by (queue) (afterword_downstream_lag_seconds) > 60
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "A job behind {{ $labels.queue }} has waited {{ $value | humanizeDuration }} for a worker"

      - alert: AfterwordJobsFailed
        expr: max by (queue) (afterword_downstream_failed) > 0
        labels: {severity: warning}
        annotations:
          summary: "Failed jobs behind {{ $labels.queue }}: {{ $value }}"

      - alert: AfterwordCaptureStopped
        expr: max by (slot) (afterword_slot_active) == 0 or max by (slot) (afterword_slot_lag_seconds) > 60
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "The slot {{ $labels.slot }} is not being captured, and the server keeps WAL for it"

      - alert: AfterwordSlotKeepsWal
        expr: max by (slot) (afterword_slot_retained_bytes) > 1024 ^ 3
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The server keeps {{ $value | humanize1024 }}B of WAL for the slot {{ $labels.slot }}"

      - alert: AfterwordReloadRefused
        expr: afterword_config_reload_refused == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The relay {{ $labels.instance }} refuses its new settings, and would not start with them"

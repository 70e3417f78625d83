# Tests of prometheus-rules.yml. Run them with `promtool test rules config/prometheus-rules-test.yml`.
rule_files: [prometheus-rules.yml]

tests:
  - name: a healthy outbox raises nothing, nor does a short spike or one relay without the database
    interval: 1m
    input_series:
      - {series: 'afterword_store_up{instance="a"}', values: 1x30}
      - {series: 'afterword_store_up{instance="b"}', values: 0x30}
      - {series: 'afterword_lag_seconds{queue="orders"}', values: 0x19 300 0x9}
      - {series: 'afterword_dead_letters{queue="orders"}', values: 0x30}
      - {series: 'afterword_breaker_open{queue="orders"}', values: 0x17 1 1 1 0x9}
      - {series: 'afterword_downstream_lag_seconds{queue="orders"}', values: 5x30}
      - {series: 'afterword_downstream_failed{queue="orders"}', values: 0x30}
      - {series: 'afterword_slot_active{slot="events"}', values: 1x30}
      - {series: 'afterword_slot_lag_seconds{slot="events"}', values: 1x30}
      - {series: 'afterword_slot_retained_bytes{slot="events"}', values: 1000000x30}
    promql_expr_test:
      - expr: &firing count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples: []

  - name: each trouble raises its alert once, however many processes report it
    interval: 1m
    input_series:
      - {series: 'afterword_store_up{instance="a"}', values: 0x30}
      - {series: 'afterword_lag_seconds{queue="orders", instance="a"}', values: 90x30}
      - {series: 'afterword_lag_seconds{queue="orders", instance="b"}', values: 90x30}
      - {series: 'afterword_dead_letters{queue="orders"}', values: 2x30}
      - {series: 'afterword_breaker_open{queue="orders"}', values: 1x30}
      - {series: 'afterword_downstream_lag_seconds{queue="orders"}', values: 90x30}
      - {series: 'afterword_downstream_failed{queue="orders"}', values: 1x30}
      - {series: 'afterword_slot_active{slot="events"}', values: 0x30}
      - {series: 'afterword_slot_retained_bytes{slot="events"}', values: 2000000000x30}
    promql_expr_test:
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="AfterwordLagHigh"}', value: 1}
          - {labels: '{alertname="AfterwordDeadLetters"}', value: 1}
          - {labels: '{alertname="AfterwordDatabaseUnreadable"}', value: 1}
          - {labels: '{alertname="AfterwordDestinationUnreachable"}', value: 1}
          - {labels: '{alertname="AfterwordJobsWaiting"}', value: 1}
          - {labels: '{alertname="AfterwordJobsFailed"}', value: 1}
          - {labels: '{alertname="AfterwordCaptureStopped"}', value: 1}
          - {labels: '{alertname="AfterwordSlotKeepsWal"}', value: 1}
    alert_rule_test:
      - alertname: AfterwordLagHigh
        eval_time: 20m
        exp_alerts:
          - exp_labels: {queue: orders, severity: critical}
            exp_annotations:
              summary: The oldest unsent message of orders has waited 1m 30s
              description: Run `afterword status`, then `afterword doctor`.

  - name: an outbox that stops reporting is noticed
    interval: 1m
    input_series:
      - {series: afterword_store_up, values: 1x5 stale}
      - {series: 'afterword_lag_seconds{queue="orders"}', values: 0x5 stale}
    promql_expr_test:
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="AfterwordMetricsAbsent"}', value: 1}
          - {labels: '{alertname="AfterwordLagAbsent"}', value: 1}

  - name: a new outbox, which has no queue yet, raises nothing
    interval: 1m
    input_series:
      - {series: afterword_store_up, values: 1x30}
    promql_expr_test:
      - expr: *firing
        eval_time: 20m
        exp_samples: []

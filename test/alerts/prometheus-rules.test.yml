# For `promtool test rules`. In each case all is well for ten minutes, and then trouble begins.
rule_files:
  - ../../monitoring/prometheus-rules.yml

tests:
  - interval: 1m
    input_series:
      - series: postbode_database_up
        values: 1x9 0x20
    alert_rule_test:
      - { alertname: PostbodeDatabaseAway, eval_time: 11m, exp_alerts: [] }
      - alertname: PostbodeDatabaseAway
        eval_time: 28m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: A Postbode process cannot reach its database.

  - interval: 1m
    input_series:
      - series: postbode_workers
        values: 1x9 0x20
    alert_rule_test:
      - { alertname: PostbodeNoWorker, eval_time: 11m, exp_alerts: [] }
      - alertname: PostbodeNoWorker
        eval_time: 28m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: No Postbode worker is alive, so nothing is sent.

  - interval: 1m
    input_series:
      - series: postbode_database_up
        values: 1x9 stale
    alert_rule_test:
      - { alertname: PostbodeNotScraped, eval_time: 11m, exp_alerts: [] }
      - alertname: PostbodeNotScraped
        eval_time: 28m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: No Postbode process answers a scrape.

  - interval: 1m
    input_series:
      - series: postbode_oldest_due_delivery_age_seconds
        values: 1x9 400x20
    alert_rule_test:
      - { alertname: PostbodeDeliveriesLate, eval_time: 11m, exp_alerts: [] }
      - alertname: PostbodeDeliveriesLate
        eval_time: 28m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: A delivery has been due for more than 5 minutes.

  - interval: 1m
    input_series:
      - series: postbode_pending_deliveries
        values: 50x9 200000+1000x20
    alert_rule_test:
      - { alertname: PostbodeQueueGrowing, eval_time: 11m, exp_alerts: [] }
      - alertname: PostbodeQueueGrowing
        eval_time: 28m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: More than 100,000 deliveries are pending, and the number is rising.

  - interval: 1m
    input_series:
      - series: postbode_endpoints{state="failing"}
        values: 6x9 60x20
      - series: postbode_endpoints{state="active"}
        values: 94x9 40x20
    alert_rule_test:
      - { alertname: PostbodeManyEndpointsFailing, eval_time: 11m, exp_alerts: [] }
      - alertname: PostbodeManyEndpointsFailing
        eval_time: 28m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: Most endpoints are failing, so the fault may be on this side.

  - interval: 1m
    input_series:
      - series: postbode_endpoints{state="paused"}
        values: 3x9 4x20
    alert_rule_test:
      - { alertname: PostbodeEndpointsPaused, eval_time: 11m, exp_alerts: [] }
      - alertname: PostbodeEndpointsPaused
        eval_time: 28m
        exp_alerts:
          - exp_labels: { severity: info }
            exp_annotations:
              summary: More endpoints are paused than earlier in the last hour.

  - interval: 1m
    input_series:
      - series: postbode_events_dropped_total{reason="over_quota"}
        values: 0x9 10+10x20
    alert_rule_test:
      - { alertname: PostbodeEventsDropped, eval_time: 11m, exp_alerts: [] }
      - alertname: PostbodeEventsDropped
        eval_time: 28m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: Events keep being dropped, for a full quota or backlog.

  - interval: 1m
    input_series:
      - series: postbode_alert_endpoints{state="failing"}
        values: 0x9 1x20
      - series: postbode_alert_endpoints{state="active"}
        values: 1x30
    alert_rule_test:
      - { alertname: PostbodeAlertEndpointDown, eval_time: 11m, exp_alerts: [] }
      - alertname: PostbodeAlertEndpointDown
        eval_time: 28m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: An alert endpoint is failing or paused, so Postbode's own alerts do not arrive.

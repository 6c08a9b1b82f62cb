# Alert rules for Prometheus. Every process reports the same gauges, so the rules take the highest.
groups:
  - name: postbode
    rules:
      - alert: PostbodeDatabaseAway
        expr: postbode_database_up == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: A Postbode process cannot reach its database.

      - alert: PostbodeNoWorker
        expr: max(postbode_workers) == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: No Postbode worker is alive, so nothing is sent.

      - alert: PostbodeNotScraped
        expr: absent(postbode_database_up)
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: No Postbode process answers a scrape.

      - alert: PostbodeDeliveriesLate
        expr: max(postbode_oldest_due_delivery_age_seconds) > 300
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: A delivery has been due for more than 5 minutes.

      - alert: PostbodeQueueGrowing
        expr: >-
          max(postbode_pending_deliveries) > 100000
          and max(deriv(postbode_pending_deliveries[10m])) > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: More than 100,000 deliveries are pending, and the number is rising.

      - alert: PostbodeManyEndpointsFailing
        expr: >-
          max(postbode_endpoints{state="failing"}) >= 5
          and max(postbode_endpoints{state="failing"}) > max(postbode_endpoints{state="active"})
        for: 10m
        labels:
          severity: critical
        annotations:
          summary: Most endpoints are failing, so the fault may be on this side.

      - alert: PostbodeEndpointsPaused
        expr: max(postbode_endpoints{state="paused"}) > max(min_over_time(postbode_endpoints{state="paused"}[1h]))
        for: 5m
        labels:
          severity: info
        annotations:
          summary: More endpoints are paused than earlier in the last hour.

      - alert: PostbodeEventsDropped
        expr: sum(rate(postbode_events_dropped_total[5m])) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Events keep being dropped, for a full quota or backlog.

      - alert: PostbodeAlertEndpointDown
        expr: max(postbode_alert_endpoints{state!="active"}) > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: An alert endpoint is failing or paused, so Postbode's own alerts do not arrive.

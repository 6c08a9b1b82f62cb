-- A delivery that succeeds at once enters neither index.
CREATE INDEX "ended_deliveries_late_idx" ON "ended_deliveries"("endpoint_id", "attempt_started_at") WHERE (((attempt_started_at - created_at) > '00:01:00'::interval) OR ((created_at - attempt_started_at) > '00:01:00'::interval));
CREATE INDEX "stored_attempts_organization_id_started_at_idx" ON "stored_attempts"("organization_id", "started_at");

-- These lead from an outcome to its events. They leave out the usual outcomes, so an event that
-- arrives costs no more than before.
CREATE INDEX "stored_outcomes_unusual_idx" ON "stored_outcomes"("endpoint_id", "decision", "event_id") WHERE (decision <> ALL (ARRAY['queued'::decision, 'summarized'::decision, 'not_subscribed'::decision, 'other_environment'::decision]));
CREATE INDEX "ended_deliveries_undelivered_idx" ON "ended_deliveries"("endpoint_id", "status", "event_id") WHERE (status <> 'delivered'::delivery_status);

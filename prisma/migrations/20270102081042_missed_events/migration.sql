-- What an endpoint has missed is read from its history. These columns say what has been dismissed,
-- and how far a recovery has come.
ALTER TABLE "endpoints" ADD COLUMN "missed_from" TIMESTAMPTZ(3), ADD COLUMN "missed_from_event_id" TEXT;
ALTER TABLE "recoveries" ADD COLUMN "lost_from" TIMESTAMPTZ(3),
    ADD COLUMN "next_ended_at" TIMESTAMPTZ(3), ADD COLUMN "next_event_id" TEXT,
    ADD COLUMN "left_for_quota" BOOLEAN NOT NULL DEFAULT false;

-- A delivery whose events were counted in a summary instead is replaced, but has no successor.
ALTER TABLE "ended_deliveries" ADD COLUMN "is_replaced" BOOLEAN NOT NULL DEFAULT false;
UPDATE "ended_deliveries" SET is_replaced = true WHERE replaced_by IS NOT NULL;

CREATE OR REPLACE VIEW "deliveries" AS
SELECT id, organization_id, endpoint_id, kind, format, type, event_id, batch_event_ids, body, details,
    window_from, window_to, is_repeat, attempt_count, created_at,
    'pending'::"delivery_status" AS status, NULL::"cancel_reason" AS cancel_reason,
    failures, due_at, scheduled_at, NULL::timestamptz(3) AS ended_at, NULL::uuid AS replaced_by,
    false AS is_replaced
FROM "pending_deliveries"
UNION ALL
SELECT id, organization_id, endpoint_id, kind, format, type, event_id, batch_event_ids, body, details,
    window_from, window_to, is_repeat, attempt_count, created_at,
    status, cancel_reason,
    NULL::integer, NULL::timestamptz(3), NULL::timestamptz(3), ended_at, replaced_by,
    is_replaced
FROM "ended_deliveries";

CREATE INDEX "ended_deliveries_lost_idx" ON "ended_deliveries"("endpoint_id", "ended_at", "id") WHERE ((status <> 'delivered'::delivery_status) AND (kind <> 'test'::delivery_kind) AND (NOT is_repeat) AND (NOT is_replaced));
CREATE INDEX "ended_deliveries_replaced_by_idx" ON "ended_deliveries"("replaced_by") WHERE (replaced_by IS NOT NULL);
CREATE INDEX "stored_outcomes_summarized_idx" ON "stored_outcomes"("endpoint_id", "since") WHERE (decision = 'summarized'::decision);

ALTER TABLE "lanes" ADD COLUMN "last_test_id" UUID;

-- An attempt from before a change of URL says nothing of the endpoint as it is.
UPDATE "lanes"
SET last_attempt_at = NULL, last_delivery_id = NULL, last_status = NULL, last_cause = NULL, last_error = NULL
FROM "audit_entries" entry
WHERE entry.action = 'endpoint_updated' AND entry.details -> 'changed' @> '"url"'
    AND entry.details ->> 'endpointId' = endpoint_id::text AND entry.at > last_attempt_at;

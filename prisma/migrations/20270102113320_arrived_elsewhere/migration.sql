-- An event can arrive in another delivery than the one that stands for it: in a replay, or in an
-- attempt that succeeds after its delivery was replaced. That one is its outcome from then on.
ALTER TABLE "stored_outcomes" ADD COLUMN "arrived_in" UUID;

CREATE OR REPLACE VIEW "outcomes" AS
SELECT event_id, endpoint_id, organization_id, decision, coalesce(arrived_in, delivery_id) AS delivery_id,
    since, plan, cap, recovered_from
FROM "stored_outcomes"
UNION ALL
SELECT event_id, endpoint_id, organization_id, 'waiting'::"decision", NULL::uuid,
    NULL::timestamptz(3), NULL::text, NULL::integer, NULL::"decision"
FROM "waiting_events"
UNION ALL
SELECT event_id, endpoint_id, organization_id, 'queued'::"decision", id,
    NULL::timestamptz(3), NULL::text, NULL::integer, NULL::"decision"
FROM "deliveries" own
WHERE kind = 'event' AND (
    SELECT true FROM "stored_outcomes" WHERE event_id = own.event_id AND endpoint_id = own.endpoint_id LIMIT 1
) IS NULL;

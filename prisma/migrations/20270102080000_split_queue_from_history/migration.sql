-- What is pending moves to small tables of its own, and history is written once. Views keep the old
-- names for readers. Every large table's key gains the organization.

CREATE TYPE "delivery_line" AS ENUM ('asked', 'retry', 'new', 'recovered');
ALTER TYPE "cancel_reason" ADD VALUE 'replaced';

-- Wide columns of fixed size come first, so that no room is lost to alignment.
CREATE TABLE "pending_deliveries" (
    "id" UUID NOT NULL,
    "endpoint_id" UUID NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "due_at" TIMESTAMPTZ(3) NOT NULL,
    "scheduled_at" TIMESTAMPTZ(3),
    "window_from" TIMESTAMPTZ(3),
    "window_to" TIMESTAMPTZ(3),
    "organization_id" INTEGER NOT NULL,
    "kind" "delivery_kind" NOT NULL,
    "format" "endpoint_format" NOT NULL DEFAULT 'json',
    "line" "delivery_line" NOT NULL,
    "attempt_count" INTEGER NOT NULL DEFAULT 0,
    "failures" INTEGER NOT NULL DEFAULT 0,
    "bytes" INTEGER NOT NULL,
    "is_repeat" BOOLEAN NOT NULL DEFAULT false,
    "type" TEXT NOT NULL,
    "event_id" TEXT COLLATE "C",
    "batch_event_ids" TEXT[] COLLATE "C",
    "body" TEXT,
    "details" JSON
) WITH (autovacuum_vacuum_scale_factor = 0.05, autovacuum_vacuum_cost_delay = 0);

CREATE TABLE "ended_deliveries" (
    "id" UUID NOT NULL,
    "endpoint_id" UUID NOT NULL,
    "replaced_by" UUID,
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "ended_at" TIMESTAMPTZ(3) NOT NULL,
    "attempt_started_at" TIMESTAMPTZ(3),
    "window_from" TIMESTAMPTZ(3),
    "window_to" TIMESTAMPTZ(3),
    "organization_id" INTEGER NOT NULL,
    "kind" "delivery_kind" NOT NULL,
    "format" "endpoint_format" NOT NULL DEFAULT 'json',
    "status" "delivery_status" NOT NULL,
    "cancel_reason" "cancel_reason",
    "attempt_count" INTEGER NOT NULL DEFAULT 0,
    "attempt_duration_ms" INTEGER,
    "attempt_status" INTEGER,
    "attempt_extra" BOOLEAN,
    "is_repeat" BOOLEAN NOT NULL DEFAULT false,
    "type" TEXT NOT NULL,
    "event_id" TEXT COLLATE "C",
    "batch_event_ids" TEXT[] COLLATE "C",
    "body" TEXT,
    "details" JSON,
    "attempt_response" TEXT
);

CREATE TABLE "stored_attempts" (
    "delivery_id" UUID NOT NULL,
    "started_at" TIMESTAMPTZ(3) NOT NULL,
    "organization_id" INTEGER NOT NULL,
    "number" INTEGER NOT NULL,
    "duration_ms" INTEGER NOT NULL,
    "status" INTEGER,
    "extra" BOOLEAN NOT NULL DEFAULT false,
    "cause" TEXT,
    "error" TEXT,
    "response" TEXT
);

CREATE TABLE "stored_outcomes" (
    "endpoint_id" UUID NOT NULL,
    "delivery_id" UUID,
    "since" TIMESTAMPTZ(3),
    "organization_id" INTEGER NOT NULL,
    "decision" "decision" NOT NULL,
    "recovered_from" "decision",
    "cap" INTEGER,
    "event_id" TEXT COLLATE "C" NOT NULL,
    "plan" TEXT
);

CREATE TABLE "waiting_events" (
    "endpoint_id" UUID NOT NULL,
    "organization_id" INTEGER NOT NULL,
    "event_id" TEXT COLLATE "C" NOT NULL
) WITH (autovacuum_vacuum_scale_factor = 0.05, autovacuum_vacuum_cost_delay = 0);

CREATE TABLE "shards" (
    "number" INTEGER NOT NULL,
    "fence" INTEGER NOT NULL DEFAULT 0,

    CONSTRAINT "shards_pkey" PRIMARY KEY ("number")
);
INSERT INTO "shards" ("number") SELECT generate_series(0, 31);

DO $$ BEGIN
    ALTER TABLE "pending_deliveries" ALTER COLUMN "body" SET COMPRESSION lz4,
        ALTER COLUMN "batch_event_ids" SET COMPRESSION lz4;
    ALTER TABLE "ended_deliveries" ALTER COLUMN "body" SET COMPRESSION lz4,
        ALTER COLUMN "batch_event_ids" SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN NULL;
END $$;

-- A process of the previous release must not add rows while they are being copied.
LOCK TABLE "events", "outcomes", "deliveries", "attempts", "lanes" IN ACCESS EXCLUSIVE MODE;

-- A delivery that has ever had a successful attempt has arrived, whatever a Resend made of it. What
-- a batch or summary said is read from its JSON body, or counted anew for a chat message.
CREATE TEMPORARY VIEW "old_deliveries" AS
SELECT delivery.*,
    arrived.delivery_id IS NOT NULL AS has_arrived,
    CASE
        WHEN kind = 'batch' THEN json_build_object(
            'dropped', coalesce(substring(right(body, 40) FROM '"dropped":(\d+)\}$')::int, 0))
        WHEN kind = 'summary' AND format = 'json' THEN json_build_object('counts', ARRAY(
            SELECT json_build_array(key, value) FROM json_each(body::json)
            WHERE key NOT IN ('type', 'id', 'from', 'to')))
        WHEN kind = 'summary' THEN json_build_object('counts', coalesce(counted.counts, '[]'))
    END AS details
FROM "deliveries" delivery
LEFT JOIN (SELECT DISTINCT delivery_id FROM "attempts" WHERE cause IS NULL) arrived
    ON arrived.delivery_id = delivery.id
LEFT JOIN (
    SELECT endpoint_id, since, json_agg(json_build_array(type, count) ORDER BY type) AS counts
    FROM (
        SELECT endpoint_id, since, type, count(*) FROM "outcomes" JOIN "events" ON id = event_id
        WHERE decision = 'summarized' GROUP BY 1, 2, 3
    ) by_type
    GROUP BY 1, 2
) counted ON (counted.endpoint_id, counted.since) = (delivery.endpoint_id, delivery.window_from);

INSERT INTO "pending_deliveries" (
    id, organization_id, endpoint_id, kind, format, type, event_id, batch_event_ids, body, details,
    window_from, window_to, attempt_count, created_at, is_repeat, due_at, scheduled_at, failures, line, bytes)
SELECT id, organization_id, endpoint_id, kind, format, type, event_id, nullif(batch_event_ids, '{}'), body, details,
    window_from, window_to, attempt_count, created_at, has_arrived, due_at, scheduled_at, failures,
    CASE
        WHEN scheduled_at IS NOT NULL THEN 'asked'
        WHEN failures > 0 OR attempt_count > 0 THEN 'retry'
        WHEN background THEN 'recovered'
        ELSE 'new'
    END::"delivery_line",
    coalesce(octet_length(body), (SELECT octet_length(data) FROM "events" WHERE id = event_id), 0)
FROM "old_deliveries" WHERE status = 'pending';

INSERT INTO "ended_deliveries" (
    id, organization_id, endpoint_id, kind, format, type, event_id, batch_event_ids, body, details,
    window_from, window_to, attempt_count, created_at, ended_at, status, cancel_reason)
SELECT id, organization_id, endpoint_id, kind, format, type, event_id, nullif(batch_event_ids, '{}'), body, details,
    window_from, window_to, attempt_count, created_at, coalesce(ended_at, created_at),
    CASE WHEN has_arrived THEN 'delivered' ELSE status END,
    CASE WHEN NOT has_arrived THEN cancel_reason END
FROM "old_deliveries" WHERE status <> 'pending';

INSERT INTO "stored_attempts" (
    delivery_id, organization_id, number, started_at, duration_ms, extra, status, cause, error, response)
SELECT delivery_id, organization_id, number, started_at, duration_ms, extra, attempt.status, cause, error, response
FROM "attempts" attempt JOIN "deliveries" ON id = delivery_id;

INSERT INTO "waiting_events" (endpoint_id, event_id, organization_id)
SELECT endpoint_id, event_id, organization_id
FROM "outcomes" JOIN "events" ON id = event_id WHERE decision = 'waiting';

INSERT INTO "stored_outcomes" (
    event_id, endpoint_id, organization_id, decision, delivery_id, since, plan, cap, recovered_from)
SELECT outcome.event_id, outcome.endpoint_id, event.organization_id, decision, delivery_id, since, plan, cap, recovered_from
FROM "outcomes" outcome
JOIN "events" event ON event.id = outcome.event_id
LEFT JOIN "deliveries" own ON own.id = delivery_id AND own.kind = 'event'
WHERE decision <> 'waiting' AND (own.id IS NULL OR recovered_from IS NOT NULL);

DROP VIEW "old_deliveries";
DROP TABLE "outcomes", "deliveries", "attempts";

ALTER TABLE "events" DROP CONSTRAINT "events_pkey", ADD CONSTRAINT "events_pkey" PRIMARY KEY ("id", "organization_id");
ALTER TABLE "pending_deliveries" ADD CONSTRAINT "pending_deliveries_pkey" PRIMARY KEY ("id", "organization_id");
ALTER TABLE "ended_deliveries" ADD CONSTRAINT "ended_deliveries_pkey" PRIMARY KEY ("id", "organization_id");
ALTER TABLE "stored_attempts" ADD CONSTRAINT "stored_attempts_pkey" PRIMARY KEY ("delivery_id", "number", "organization_id");
ALTER TABLE "stored_outcomes" ADD CONSTRAINT "stored_outcomes_pkey" PRIMARY KEY ("event_id", "endpoint_id", "organization_id");
ALTER TABLE "waiting_events" ADD CONSTRAINT "waiting_events_pkey" PRIMARY KEY ("endpoint_id", "event_id", "organization_id");

CREATE INDEX "pending_deliveries_endpoint_id_line_due_at_id_idx" ON "pending_deliveries"("endpoint_id", "line", "due_at", "id");
CREATE INDEX "pending_deliveries_endpoint_id_type_id_idx" ON "pending_deliveries"("endpoint_id", "type", "id");
CREATE INDEX "pending_deliveries_event_id_idx" ON "pending_deliveries"("event_id") WHERE (event_id IS NOT NULL);
CREATE INDEX "pending_deliveries_endpoint_id_window_from_idx" ON "pending_deliveries"("endpoint_id", "window_from") WHERE (window_from IS NOT NULL);
CREATE INDEX "ended_deliveries_endpoint_id_status_type_id_idx" ON "ended_deliveries"("endpoint_id", "status", "type", "id");
CREATE INDEX "ended_deliveries_event_id_idx" ON "ended_deliveries"("event_id") WHERE (event_id IS NOT NULL);
CREATE INDEX "ended_deliveries_endpoint_id_window_from_idx" ON "ended_deliveries"("endpoint_id", "window_from") WHERE (window_from IS NOT NULL);
CREATE INDEX "stored_outcomes_recoverable_idx" ON "stored_outcomes"("endpoint_id", "event_id") WHERE (decision = ANY (ARRAY['over_quota'::decision, 'backlog_full'::decision, 'paused'::decision]));
CREATE INDEX "waiting_events_event_id_idx" ON "waiting_events"("event_id");

ALTER TABLE "lanes" DROP COLUMN "fence";
ALTER TABLE "attempt_stats" DROP CONSTRAINT "attempt_stats_endpoint_id_fkey";
ALTER TABLE "worker_presences" ADD COLUMN "network_down_since" TIMESTAMPTZ(3);

CREATE VIEW "deliveries" AS
SELECT id, organization_id, endpoint_id, kind, format, type, event_id, batch_event_ids, body, details,
    window_from, window_to, is_repeat, attempt_count, created_at,
    'pending'::"delivery_status" AS status, NULL::"cancel_reason" AS cancel_reason,
    failures, due_at, scheduled_at, NULL::timestamptz(3) AS ended_at, NULL::uuid AS replaced_by
FROM "pending_deliveries"
UNION ALL
SELECT id, organization_id, endpoint_id, kind, format, type, event_id, batch_event_ids, body, details,
    window_from, window_to, is_repeat, attempt_count, created_at,
    status, cancel_reason,
    NULL::integer, NULL::timestamptz(3), NULL::timestamptz(3), ended_at, replaced_by
FROM "ended_deliveries";

CREATE VIEW "attempts" AS
SELECT delivery_id, organization_id, number, started_at, duration_ms, extra, status, cause, error, response
FROM "stored_attempts"
UNION ALL
SELECT id, organization_id, attempt_count, attempt_started_at, attempt_duration_ms, attempt_extra,
    attempt_status, NULL::text, NULL::text, attempt_response
FROM "ended_deliveries" WHERE attempt_started_at IS NOT NULL;

CREATE VIEW "outcomes" AS
SELECT event_id, endpoint_id, organization_id, decision, delivery_id, since, plan, cap, recovered_from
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

ANALYZE "pending_deliveries", "ended_deliveries", "stored_attempts", "stored_outcomes", "waiting_events";

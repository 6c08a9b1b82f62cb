CREATE TYPE "traffic_result" AS ENUM ('delivered', 'retried', 'failed');

CREATE TABLE "traffic_counts" (
    "at" TIMESTAMPTZ(3) NOT NULL,
    "id" BIGSERIAL NOT NULL,
    "minutes" INTEGER NOT NULL DEFAULT 0,
    "result" "traffic_result" NOT NULL,
    "attempts" INTEGER NOT NULL,
    "delay_step" INTEGER,
    "status" INTEGER,
    "cause" TEXT,

    CONSTRAINT "traffic_counts_pkey" PRIMARY KEY ("at", "id")
) WITH (autovacuum_vacuum_scale_factor = 0.05);

CREATE INDEX "stored_attempts_cause_status_started_at_idx" ON "stored_attempts"("cause", "status", "started_at");

-- The charts start with what is known of the past, which has neither delays nor causes.
INSERT INTO "traffic_counts" (at, minutes, result, attempts)
SELECT hour, 60, result::"traffic_result", sum(counted)
FROM "attempt_stats", LATERAL (
    VALUES ('delivered', delivered), ('retried', attempts - delivered - failed), ('failed', failed)
) results (result, counted)
WHERE counted > 0 GROUP BY 1, 3;

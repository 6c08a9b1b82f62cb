-- Recover becomes one of several kinds of operation. What all kinds have moves to their own table.
CREATE TYPE "operation_kind" AS ENUM ('recover', 'replay', 'withdraw', 'erase');
ALTER TYPE "recovery_status" RENAME TO "operation_status";

CREATE TABLE "operations" (
    "id" UUID NOT NULL,
    "kind" "operation_kind" NOT NULL,
    "status" "operation_status" NOT NULL DEFAULT 'running',
    "product_id" TEXT,
    "environment" "environment",
    "organization_id" INTEGER,
    "endpoint_id" UUID,
    "actor_label" TEXT,
    "uses_quota" BOOLEAN NOT NULL DEFAULT false,
    "left_for_quota" BOOLEAN NOT NULL DEFAULT false,
    "total" INTEGER NOT NULL,
    "done" INTEGER NOT NULL DEFAULT 0,
    "arrived" INTEGER,
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "ended_at" TIMESTAMPTZ(3),

    CONSTRAINT "operations_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "operation_events" (
    "operation_id" UUID NOT NULL,
    "organization_id" INTEGER NOT NULL,
    "event_id" TEXT COLLATE "C" NOT NULL,

    CONSTRAINT "operation_events_pkey" PRIMARY KEY ("operation_id", "organization_id", "event_id")
);

INSERT INTO "operations" (id, kind, status, product_id, environment, organization_id, endpoint_id,
    uses_quota, left_for_quota, total, done, created_at, ended_at)
SELECT recovery.id, 'recover', status, product_id, environment, organization_id, endpoint_id,
    uses_quota, left_for_quota, total, done, recovery.created_at, ended_at
FROM "recoveries" recovery
JOIN "endpoints" endpoint ON endpoint.id = endpoint_id
JOIN "organizations" organization ON organization.id = organization_id;

ALTER TABLE "recoveries" DROP COLUMN "endpoint_id", DROP COLUMN "status", DROP COLUMN "uses_quota",
    DROP COLUMN "left_for_quota", DROP COLUMN "total", DROP COLUMN "done", DROP COLUMN "ended_at",
    ADD COLUMN "is_narrowed" BOOLEAN NOT NULL DEFAULT false;

CREATE INDEX "operations_organization_id_idx" ON "operations"("organization_id");
CREATE INDEX "operations_endpoint_id_idx" ON "operations"("endpoint_id");
CREATE INDEX "operations_status_idx" ON "operations"("status");
CREATE INDEX "operation_events_event_id_idx" ON "operation_events"("event_id");

ALTER TABLE "operations" ADD CONSTRAINT "operations_organization_id_fkey" FOREIGN KEY ("organization_id") REFERENCES "organizations"("id") ON DELETE CASCADE ON UPDATE CASCADE;
ALTER TABLE "operations" ADD CONSTRAINT "operations_endpoint_id_fkey" FOREIGN KEY ("endpoint_id") REFERENCES "endpoints"("id") ON DELETE CASCADE ON UPDATE CASCADE;
ALTER TABLE "recoveries" ADD CONSTRAINT "recoveries_id_fkey" FOREIGN KEY ("id") REFERENCES "operations"("id") ON DELETE CASCADE ON UPDATE CASCADE;

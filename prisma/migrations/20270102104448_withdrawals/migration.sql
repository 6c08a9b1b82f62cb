ALTER TYPE "decision" ADD VALUE 'withdrawn';
ALTER TYPE "cancel_reason" ADD VALUE 'withdrawn';

CREATE TABLE "withdrawals" (
    "event_id" TEXT COLLATE "C" NOT NULL,
    "erases" BOOLEAN NOT NULL,
    "organization_id" INTEGER NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "actor_label" TEXT NOT NULL,

    CONSTRAINT "withdrawals_pkey" PRIMARY KEY ("event_id", "erases", "organization_id")
);

CREATE TABLE "batch_sweeps" (
    "operation_id" UUID NOT NULL,
    "organization_id" INTEGER NOT NULL,
    "after_id" UUID NOT NULL,

    CONSTRAINT "batch_sweeps_pkey" PRIMARY KEY ("operation_id", "organization_id")
);
ALTER TABLE "batch_sweeps" ADD CONSTRAINT "batch_sweeps_organization_id_fkey" FOREIGN KEY ("organization_id") REFERENCES "organizations"("id") ON DELETE CASCADE ON UPDATE CASCADE;

CREATE TABLE "withdrawal_counter" (
    "id" INTEGER NOT NULL DEFAULT 1,
    "count" INTEGER NOT NULL DEFAULT 0,

    CONSTRAINT "withdrawal_counter_pkey" PRIMARY KEY ("id")
);
INSERT INTO "withdrawal_counter" DEFAULT VALUES;

-- Erasing has to find the batches that an event was ever in.
CREATE INDEX "ended_deliveries_batches_idx" ON "ended_deliveries"("organization_id", "id") WHERE (kind = 'batch'::delivery_kind);

-- For prepared statements. The table can grow from nothing to a million rows in one commit, and a
-- plan from before that would read all of it for each delivery.
CREATE FUNCTION "is_any_withdrawn"(event_ids TEXT[]) RETURNS BOOLEAN
LANGUAGE plpgsql STABLE SET enable_seqscan = off AS $$
BEGIN
    RETURN EXISTS (SELECT FROM "withdrawals" WHERE event_id = ANY(event_ids));
END
$$;

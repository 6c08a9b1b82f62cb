ALTER TYPE "endpoint_mode" ADD VALUE 'poll';

ALTER TABLE "lanes" ADD COLUMN "poll_key" UUID NOT NULL DEFAULT gen_random_uuid(),
    ADD COLUMN "poll_position" BIGINT NOT NULL DEFAULT 0,
    ADD COLUMN "polled_at" TIMESTAMPTZ(3);

ALTER TABLE "pending_deliveries" ADD COLUMN "poll_position" BIGINT;
CREATE INDEX "pending_deliveries_endpoint_id_poll_position_idx" ON "pending_deliveries"("endpoint_id", "poll_position") WHERE (poll_position IS NOT NULL);

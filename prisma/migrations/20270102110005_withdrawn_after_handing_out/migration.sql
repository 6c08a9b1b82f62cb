ALTER TABLE "ended_deliveries" ADD COLUMN "poll_position" BIGINT;
CREATE INDEX "ended_deliveries_handed_out_idx" ON "ended_deliveries"("endpoint_id") WHERE (poll_position IS NOT NULL);

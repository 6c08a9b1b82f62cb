ALTER TYPE "delivery_line" ADD VALUE 'held';
ALTER TYPE "delivery_line" ADD VALUE 'held_recovered';
ALTER TYPE "cancel_reason" ADD VALUE 'skipped';

ALTER TABLE "endpoints" ADD COLUMN "ordered" BOOLEAN NOT NULL DEFAULT false;
ALTER TABLE "lanes" ADD COLUMN "needs_sorting" BOOLEAN NOT NULL DEFAULT false;

-- The default comes after the column, so that the table is not rewritten. Older events get no number.
ALTER TABLE "events" ADD COLUMN "ordering_key" TEXT, ADD COLUMN "order_number" BIGINT;
CREATE SEQUENCE "events_order_number_seq" OWNED BY "events"."order_number";
ALTER TABLE "events" ALTER COLUMN "order_number" SET DEFAULT nextval('events_order_number_seq');

ALTER TABLE "waiting_events" ADD COLUMN "order_number" BIGINT;
ALTER TABLE "pending_deliveries" ADD COLUMN "order_group" BIGINT, ADD COLUMN "order_number" BIGINT;

CREATE INDEX "waiting_events_endpoint_id_order_number_idx" ON "waiting_events"("endpoint_id", "order_number") WHERE (order_number IS NOT NULL);
CREATE INDEX "pending_deliveries_order_idx" ON "pending_deliveries"("endpoint_id", "order_group", "line", "order_number", "id") WHERE (order_group IS NOT NULL);

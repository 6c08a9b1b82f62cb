ALTER TYPE "decision" ADD VALUE 'filtered' AFTER 'not_subscribed';

ALTER TABLE "endpoints"
    ADD COLUMN "filter" TEXT,
    ADD COLUMN "channels" TEXT[] DEFAULT ARRAY[]::TEXT[],
    ADD COLUMN "filter_revision" INTEGER NOT NULL DEFAULT 0;

ALTER TABLE "events" ADD COLUMN "channels" TEXT[] DEFAULT ARRAY[]::TEXT[];

ALTER TABLE "stored_outcomes"
    ADD COLUMN "filter_revision" INTEGER,
    ADD COLUMN "unmet_condition" SMALLINT;

CREATE TABLE "past_filters" (
    "endpoint_id" UUID NOT NULL,
    "revision" INTEGER NOT NULL,
    "filter" TEXT,
    "channels" TEXT[],
    "replaced_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "past_filters_pkey" PRIMARY KEY ("endpoint_id", "revision")
);

ALTER TABLE "past_filters" ADD CONSTRAINT "past_filters_endpoint_id_fkey"
    FOREIGN KEY ("endpoint_id") REFERENCES "endpoints"("id") ON DELETE CASCADE ON UPDATE CASCADE;

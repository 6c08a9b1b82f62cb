ALTER TABLE "lanes" ADD COLUMN "alerted" TEXT[] DEFAULT ARRAY[]::TEXT[];

ALTER TABLE "events" ADD COLUMN "trace_parent" TEXT;

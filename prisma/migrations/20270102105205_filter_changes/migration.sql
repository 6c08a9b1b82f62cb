ALTER TABLE "endpoints" ADD COLUMN "filter_changed_at" TIMESTAMPTZ(3);

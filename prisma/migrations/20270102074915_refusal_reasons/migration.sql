ALTER TABLE "refused_publishes"
    ADD COLUMN "idempotency_key" TEXT,
    ADD COLUMN "field" TEXT,
    ADD COLUMN "message" TEXT;

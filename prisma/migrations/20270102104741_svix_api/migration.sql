ALTER TABLE "organizations" ADD COLUMN "uid" TEXT,
    ADD COLUMN "metadata" JSON NOT NULL DEFAULT '{}',
    ADD COLUMN "throttle_rate" INTEGER,
    ADD COLUMN "updated_at" TIMESTAMPTZ(3);
CREATE UNIQUE INDEX "organizations_product_id_uid_key" ON "organizations"("product_id", "uid") WHERE (uid IS NOT NULL);

ALTER TABLE "endpoints" ADD COLUMN "updated_at" TIMESTAMPTZ(3);

ALTER TABLE "added_types" ADD COLUMN "created_at" TIMESTAMPTZ(3), ADD COLUMN "updated_at" TIMESTAMPTZ(3);

ALTER TABLE "sign_in_links" ADD COLUMN "access_hash" TEXT, ADD COLUMN "access_ends_at" TIMESTAMPTZ(3);
ALTER TABLE "sessions" ADD COLUMN "access_hash" TEXT;
CREATE INDEX "sessions_access_hash_idx" ON "sessions"("access_hash") WHERE (access_hash IS NOT NULL);

ALTER TABLE "events" ADD COLUMN "external_id" TEXT COLLATE "C";
CREATE UNIQUE INDEX "events_organization_id_environment_external_id_key" ON "events"("organization_id", "environment", "external_id") WHERE (external_id IS NOT NULL);

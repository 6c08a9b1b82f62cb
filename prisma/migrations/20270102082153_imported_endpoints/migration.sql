ALTER TABLE "endpoints" ADD COLUMN "external_id" TEXT, ADD COLUMN "description" TEXT,
    ADD COLUMN "metadata" JSON NOT NULL DEFAULT '{}';
CREATE UNIQUE INDEX "endpoints_organization_id_environment_external_id_key" ON "endpoints"("organization_id", "environment", "external_id") WHERE (deleted_at IS NULL);

CREATE TABLE "imported_organizations" (
    "id" INTEGER PRIMARY KEY REFERENCES "organizations"("id") ON DELETE CASCADE ON UPDATE CASCADE,
    "digests" JSONB NOT NULL
);

CREATE TABLE "imported_endpoints" (
    "id" UUID PRIMARY KEY REFERENCES "endpoints"("id") ON DELETE CASCADE ON UPDATE CASCADE,
    "digests_encrypted" TEXT NOT NULL
);

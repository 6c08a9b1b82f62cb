-- Event ids start with their time and must sort by their bytes, whatever the language of the
-- database: hence COLLATE "C", which schema.prisma cannot express.

CREATE TYPE "environment" AS ENUM ('live', 'test');

CREATE TYPE "staff_role" AS ENUM ('support', 'operator');

CREATE TYPE "member_role" AS ENUM ('owner', 'member');

CREATE TYPE "sign_in_link_kind" AS ENUM ('user', 'portal', 'first_operator');

CREATE TYPE "key_role" AS ENUM ('publish', 'read', 'admin');

CREATE TYPE "endpoint_mode" AS ENUM ('event', 'batch', 'summary');

CREATE TYPE "endpoint_format" AS ENUM ('json', 'slack', 'discord', 'teams');

CREATE TYPE "pause_reason" AS ENUM ('manual', 'failures');

CREATE TYPE "decision" AS ENUM ('waiting', 'queued', 'summarized', 'not_subscribed', 'other_environment', 'over_quota', 'backlog_full', 'paused', 'cancelled');

CREATE TYPE "delivery_kind" AS ENUM ('event', 'batch', 'summary', 'test');

CREATE TYPE "delivery_status" AS ENUM ('pending', 'delivered', 'failed', 'cancelled');

CREATE TYPE "cancel_reason" AS ENUM ('paused', 'deleted');

CREATE TYPE "recovery_status" AS ENUM ('running', 'finished', 'stopped');

CREATE TABLE "organizations" (
    "id" SERIAL NOT NULL,
    "product_id" TEXT NOT NULL,
    "external_id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "plan" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "organizations_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "users" (
    "id" UUID NOT NULL,
    "email" TEXT NOT NULL,
    "staff_role" "staff_role",
    "locale" TEXT,
    "created_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "users_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "memberships" (
    "organization_id" INTEGER NOT NULL,
    "user_id" UUID NOT NULL,
    "role" "member_role" NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "memberships_pkey" PRIMARY KEY ("organization_id","user_id")
);

CREATE TABLE "sign_in_links" (
    "token_hash" TEXT NOT NULL,
    "kind" "sign_in_link_kind" NOT NULL,
    "user_id" UUID,
    "organization_id" INTEGER,
    "portal_email" TEXT,
    "portal_role" "member_role",
    "expires_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "sign_in_links_pkey" PRIMARY KEY ("token_hash")
);

CREATE TABLE "sessions" (
    "id" UUID NOT NULL,
    "user_id" UUID,
    "organization_id" INTEGER,
    "portal_email" TEXT,
    "portal_role" "member_role",
    "expires_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "sessions_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "api_keys" (
    "id" UUID NOT NULL,
    "token_hash" TEXT NOT NULL,
    "hint" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "product_id" TEXT NOT NULL,
    "environment" "environment" NOT NULL,
    "role" "key_role" NOT NULL,
    "organization_id" INTEGER,
    "created_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "api_keys_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "audit_entries" (
    "id" BIGSERIAL NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "organization_id" INTEGER,
    "actor_kind" TEXT NOT NULL,
    "actor_label" TEXT NOT NULL,
    "action" TEXT NOT NULL,
    "details" JSONB NOT NULL,

    CONSTRAINT "audit_entries_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "endpoints" (
    "id" UUID NOT NULL,
    "organization_id" INTEGER NOT NULL,
    "environment" "environment" NOT NULL,
    "url_encrypted" TEXT NOT NULL,
    "url_origin" TEXT NOT NULL,
    "mode" "endpoint_mode" NOT NULL,
    "format" "endpoint_format" NOT NULL DEFAULT 'json',
    "event_types" TEXT[],
    "headers_encrypted" TEXT,
    "header_names" TEXT[],
    "rate_limit_per_minute" INTEGER,
    "summary_minutes" INTEGER,
    "window_from" TIMESTAMPTZ(3),
    "window_to" TIMESTAMPTZ(3),
    "paused_at" TIMESTAMPTZ(3),
    "pause_reason" "pause_reason",
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "deleted_at" TIMESTAMPTZ(3),

    CONSTRAINT "endpoints_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "endpoint_secrets" (
    "id" SERIAL NOT NULL,
    "endpoint_id" UUID NOT NULL,
    "secret_encrypted" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "expires_at" TIMESTAMPTZ(3),

    CONSTRAINT "endpoint_secrets_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "lanes" (
    "endpoint_id" UUID NOT NULL,
    "fence" INTEGER NOT NULL DEFAULT 0,
    "epoch" INTEGER NOT NULL DEFAULT 0,
    "revision" INTEGER NOT NULL DEFAULT 0,
    "failing_since" TIMESTAMPTZ(3),
    "not_before" TIMESTAMPTZ(3),
    "last_attempt_at" TIMESTAMPTZ(3),
    "last_delivery_id" UUID,
    "last_status" INTEGER,
    "last_cause" TEXT,
    "last_error" TEXT,

    CONSTRAINT "lanes_pkey" PRIMARY KEY ("endpoint_id")
);

CREATE TABLE "backlogs" (
    "endpoint_id" UUID NOT NULL,
    "dropped" INTEGER NOT NULL DEFAULT 0,
    "held" INTEGER NOT NULL DEFAULT 0,
    "held_since" TIMESTAMPTZ(3),

    CONSTRAINT "backlogs_pkey" PRIMARY KEY ("endpoint_id")
);

CREATE TABLE "summary_counts" (
    "endpoint_id" UUID NOT NULL,
    "window_from" TIMESTAMPTZ(3) NOT NULL,
    "type" TEXT NOT NULL,
    "count" INTEGER NOT NULL,

    CONSTRAINT "summary_counts_pkey" PRIMARY KEY ("endpoint_id","window_from","type")
);

CREATE TABLE "events" (
    "id" TEXT COLLATE "C" NOT NULL,
    "organization_id" INTEGER NOT NULL,
    "environment" "environment" NOT NULL,
    "type" TEXT NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "received_at" TIMESTAMPTZ(3) NOT NULL,
    "data" TEXT NOT NULL,
    "refs" TEXT[] COLLATE "C",
    "idempotency_key" TEXT COLLATE "C",

    CONSTRAINT "events_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "outcomes" (
    "event_id" TEXT COLLATE "C" NOT NULL,
    "endpoint_id" UUID NOT NULL,
    "decision" "decision" NOT NULL,
    "delivery_id" UUID,
    "since" TIMESTAMPTZ(3),
    "plan" TEXT,
    "cap" INTEGER,
    "recovered_from" "decision",

    CONSTRAINT "outcomes_pkey" PRIMARY KEY ("event_id","endpoint_id")
);

CREATE TABLE "deliveries" (
    "id" UUID NOT NULL,
    "organization_id" INTEGER NOT NULL,
    "endpoint_id" UUID NOT NULL,
    "kind" "delivery_kind" NOT NULL,
    "format" "endpoint_format" NOT NULL DEFAULT 'json',
    "type" TEXT NOT NULL,
    "event_id" TEXT COLLATE "C",
    "batch_event_ids" TEXT[] COLLATE "C",
    "body" TEXT,
    "window_from" TIMESTAMPTZ(3),
    "window_to" TIMESTAMPTZ(3),
    "status" "delivery_status" NOT NULL DEFAULT 'pending',
    "cancel_reason" "cancel_reason",
    "background" BOOLEAN NOT NULL DEFAULT false,
    "attempt_count" INTEGER NOT NULL DEFAULT 0,
    "failures" INTEGER NOT NULL DEFAULT 0,
    "due_at" TIMESTAMPTZ(3),
    "scheduled_at" TIMESTAMPTZ(3),
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "ended_at" TIMESTAMPTZ(3),

    CONSTRAINT "deliveries_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "attempts" (
    "delivery_id" UUID NOT NULL,
    "number" INTEGER NOT NULL,
    "started_at" TIMESTAMPTZ(3) NOT NULL,
    "duration_ms" INTEGER NOT NULL,
    "extra" BOOLEAN NOT NULL DEFAULT false,
    "status" INTEGER,
    "cause" TEXT,
    "error" TEXT,
    "response" TEXT,

    CONSTRAINT "attempts_pkey" PRIMARY KEY ("delivery_id","number")
);

CREATE TABLE "recoveries" (
    "id" UUID NOT NULL,
    "endpoint_id" UUID NOT NULL,
    "range_from" TIMESTAMPTZ(3) NOT NULL,
    "range_to" TIMESTAMPTZ(3) NOT NULL,
    "uses_quota" BOOLEAN NOT NULL,
    "status" "recovery_status" NOT NULL DEFAULT 'running',
    "total" INTEGER NOT NULL,
    "done" INTEGER NOT NULL DEFAULT 0,
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "ended_at" TIMESTAMPTZ(3),

    CONSTRAINT "recoveries_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "refused_publishes" (
    "id" BIGSERIAL NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "product_id" TEXT NOT NULL,
    "environment" "environment" NOT NULL,
    "organization" TEXT,
    "type" TEXT,
    "refs" TEXT[],
    "code" TEXT NOT NULL,

    CONSTRAINT "refused_publishes_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "quota_usage" (
    "organization_id" INTEGER NOT NULL,
    "hour" TIMESTAMPTZ(3) NOT NULL,
    "used" INTEGER NOT NULL DEFAULT 0,
    "dropped" INTEGER NOT NULL DEFAULT 0,
    "exhausted_at" TIMESTAMPTZ(3),

    CONSTRAINT "quota_usage_pkey" PRIMARY KEY ("organization_id","hour")
);

CREATE TABLE "attempt_stats" (
    "endpoint_id" UUID NOT NULL,
    "hour" TIMESTAMPTZ(3) NOT NULL,
    "attempts" INTEGER NOT NULL,
    "delivered" INTEGER NOT NULL,
    "failed" INTEGER NOT NULL,
    "total_ms" BIGINT NOT NULL,
    "slowest_ms" INTEGER NOT NULL,

    CONSTRAINT "attempt_stats_pkey" PRIMARY KEY ("endpoint_id","hour")
);

CREATE TABLE "drop_stats" (
    "endpoint_id" UUID NOT NULL,
    "hour" TIMESTAMPTZ(3) NOT NULL,
    "over_quota" INTEGER NOT NULL,
    "backlog_full" INTEGER NOT NULL,

    CONSTRAINT "drop_stats_pkey" PRIMARY KEY ("endpoint_id","hour")
);

CREATE TABLE "mails" (
    "id" UUID NOT NULL,
    "organization_id" INTEGER,
    "recipient" TEXT,
    "content" JSONB NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "due_at" TIMESTAMPTZ(3) NOT NULL,
    "failures" INTEGER NOT NULL DEFAULT 0,
    "last_error" TEXT,
    "sent_at" TIMESTAMPTZ(3),

    CONSTRAINT "mails_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "owner_notices" (
    "organization_id" INTEGER NOT NULL,
    "kind" TEXT NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "owner_notices_pkey" PRIMARY KEY ("organization_id","kind")
);

CREATE TABLE "rate_limits" (
    "key" TEXT NOT NULL,
    "hits" TIMESTAMPTZ(3)[],
    "expires_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "rate_limits_pkey" PRIMARY KEY ("key")
);

CREATE TABLE "worker_presences" (
    "id" UUID NOT NULL,
    "host" TEXT NOT NULL,
    "sends_mail" BOOLEAN NOT NULL,
    "started_at" TIMESTAMPTZ(3) NOT NULL,
    "seen_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "worker_presences_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "installation" (
    "id" INTEGER NOT NULL DEFAULT 1,
    "secret_check" TEXT NOT NULL,

    CONSTRAINT "installation_pkey" PRIMARY KEY ("id")
);

CREATE UNIQUE INDEX "organizations_product_id_external_id_key" ON "organizations"("product_id", "external_id");

CREATE UNIQUE INDEX "users_email_key" ON "users"("email");

CREATE INDEX "memberships_user_id_idx" ON "memberships"("user_id");

CREATE UNIQUE INDEX "api_keys_token_hash_key" ON "api_keys"("token_hash");

CREATE INDEX "audit_entries_organization_id_id_idx" ON "audit_entries"("organization_id", "id");

CREATE INDEX "endpoints_organization_id_idx" ON "endpoints"("organization_id");

CREATE INDEX "endpoints_window_to_idx" ON "endpoints"("window_to");

CREATE INDEX "endpoint_secrets_endpoint_id_idx" ON "endpoint_secrets"("endpoint_id");

CREATE INDEX "events_organization_id_environment_type_id_idx" ON "events"("organization_id", "environment", "type", "id");

CREATE INDEX "events_refs_idx" ON "events" USING GIN ("refs");

CREATE UNIQUE INDEX "events_organization_id_environment_idempotency_key_key" ON "events"("organization_id", "environment", "idempotency_key") WHERE (idempotency_key IS NOT NULL);

CREATE INDEX "outcomes_waiting_idx" ON "outcomes"("endpoint_id", "event_id") WHERE (decision = 'waiting'::decision);

CREATE INDEX "outcomes_recoverable_idx" ON "outcomes"("endpoint_id", "event_id") WHERE (decision = ANY (ARRAY['over_quota'::decision, 'backlog_full'::decision, 'paused'::decision]));

CREATE INDEX "deliveries_endpoint_id_status_type_id_idx" ON "deliveries"("endpoint_id", "status", "type", "id");

CREATE INDEX "deliveries_due_idx" ON "deliveries"("endpoint_id", "background", "due_at", "id") WHERE (status = 'pending'::delivery_status);

CREATE INDEX "deliveries_retry_idx" ON "deliveries"("endpoint_id", "background", "due_at", "id") WHERE ((status = 'pending'::delivery_status) AND (failures > 0));

CREATE UNIQUE INDEX "deliveries_endpoint_id_window_from_key" ON "deliveries"("endpoint_id", "window_from") WHERE (window_from IS NOT NULL);

CREATE INDEX "recoveries_endpoint_id_idx" ON "recoveries"("endpoint_id");

CREATE INDEX "quota_usage_hour_idx" ON "quota_usage"("hour");

CREATE INDEX "mails_sent_at_due_at_idx" ON "mails"("sent_at", "due_at");

ALTER TABLE "memberships" ADD CONSTRAINT "memberships_organization_id_fkey" FOREIGN KEY ("organization_id") REFERENCES "organizations"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "memberships" ADD CONSTRAINT "memberships_user_id_fkey" FOREIGN KEY ("user_id") REFERENCES "users"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "sign_in_links" ADD CONSTRAINT "sign_in_links_organization_id_fkey" FOREIGN KEY ("organization_id") REFERENCES "organizations"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "sign_in_links" ADD CONSTRAINT "sign_in_links_user_id_fkey" FOREIGN KEY ("user_id") REFERENCES "users"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "sessions" ADD CONSTRAINT "sessions_organization_id_fkey" FOREIGN KEY ("organization_id") REFERENCES "organizations"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "sessions" ADD CONSTRAINT "sessions_user_id_fkey" FOREIGN KEY ("user_id") REFERENCES "users"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "api_keys" ADD CONSTRAINT "api_keys_organization_id_fkey" FOREIGN KEY ("organization_id") REFERENCES "organizations"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "audit_entries" ADD CONSTRAINT "audit_entries_organization_id_fkey" FOREIGN KEY ("organization_id") REFERENCES "organizations"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "endpoints" ADD CONSTRAINT "endpoints_organization_id_fkey" FOREIGN KEY ("organization_id") REFERENCES "organizations"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "endpoint_secrets" ADD CONSTRAINT "endpoint_secrets_endpoint_id_fkey" FOREIGN KEY ("endpoint_id") REFERENCES "endpoints"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "lanes" ADD CONSTRAINT "lanes_endpoint_id_fkey" FOREIGN KEY ("endpoint_id") REFERENCES "endpoints"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "backlogs" ADD CONSTRAINT "backlogs_endpoint_id_fkey" FOREIGN KEY ("endpoint_id") REFERENCES "endpoints"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "summary_counts" ADD CONSTRAINT "summary_counts_endpoint_id_fkey" FOREIGN KEY ("endpoint_id") REFERENCES "endpoints"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "recoveries" ADD CONSTRAINT "recoveries_endpoint_id_fkey" FOREIGN KEY ("endpoint_id") REFERENCES "endpoints"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "quota_usage" ADD CONSTRAINT "quota_usage_organization_id_fkey" FOREIGN KEY ("organization_id") REFERENCES "organizations"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "attempt_stats" ADD CONSTRAINT "attempt_stats_endpoint_id_fkey" FOREIGN KEY ("endpoint_id") REFERENCES "endpoints"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "drop_stats" ADD CONSTRAINT "drop_stats_endpoint_id_fkey" FOREIGN KEY ("endpoint_id") REFERENCES "endpoints"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "mails" ADD CONSTRAINT "mails_organization_id_fkey" FOREIGN KEY ("organization_id") REFERENCES "organizations"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "owner_notices" ADD CONSTRAINT "owner_notices_organization_id_fkey" FOREIGN KEY ("organization_id") REFERENCES "organizations"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- The default compression of a batch's body takes longer than all else that storing it does.
DO $$ BEGIN
    ALTER TABLE "events" ALTER COLUMN "data" SET COMPRESSION lz4;
    ALTER TABLE "deliveries" ALTER COLUMN "body" SET COMPRESSION lz4,
        ALTER COLUMN "batch_event_ids" SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN NULL;
END $$;

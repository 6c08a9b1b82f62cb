ALTER TABLE "memberships" ADD COLUMN "invitation_failed" BOOLEAN NOT NULL DEFAULT false;

UPDATE "memberships" SET "invitation_failed" = true
FROM "users", "mails"
WHERE "users"."id" = "user_id" AND "mails"."recipient" = "users"."email"
    AND "mails"."organization_id" = "memberships"."organization_id"
    AND "content"->>'kind' = 'invitation' AND "sent_at" IS NULL AND "failures" > 0;

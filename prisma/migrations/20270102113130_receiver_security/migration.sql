ALTER TABLE "endpoints"
  ADD COLUMN "certificate_encrypted" TEXT,
  ADD COLUMN "certificate_subject" TEXT,
  ADD COLUMN "certificate_expires_at" TIMESTAMPTZ(3),
  ADD COLUMN "certificate_warned_of" TIMESTAMPTZ(3),
  ADD COLUMN "oauth2_encrypted" TEXT,
  ADD COLUMN "oauth2_origin" TEXT;

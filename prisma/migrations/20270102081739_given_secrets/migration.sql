-- Every secret so far was made here, and keeps the key that it had.
ALTER TABLE "endpoint_secrets" ADD COLUMN "prefix_when_given" TEXT;

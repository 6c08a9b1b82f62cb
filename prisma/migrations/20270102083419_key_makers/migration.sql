-- The keys made so far have no known maker, and stay until someone revokes them.
ALTER TABLE "api_keys" ADD COLUMN "member_id" UUID;

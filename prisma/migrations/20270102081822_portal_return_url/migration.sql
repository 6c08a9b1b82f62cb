ALTER TABLE "sign_in_links" ADD COLUMN "return_url" TEXT;

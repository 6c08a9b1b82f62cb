CREATE TABLE "form_requests" (
    "id_hash" TEXT NOT NULL,
    "made_encrypted" TEXT NOT NULL,
    "expires_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "form_requests_pkey" PRIMARY KEY ("id_hash")
);

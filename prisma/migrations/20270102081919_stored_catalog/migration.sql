CREATE TABLE "catalog" (
    "id" INTEGER NOT NULL DEFAULT 1,
    "revision" BIGINT NOT NULL DEFAULT 0,

    CONSTRAINT "catalog_pkey" PRIMARY KEY ("id")
);

INSERT INTO "catalog" DEFAULT VALUES;

CREATE TABLE "product_files" (
    "product_id" TEXT NOT NULL,
    "digest" TEXT NOT NULL,
    "json" TEXT NOT NULL,

    CONSTRAINT "product_files_pkey" PRIMARY KEY ("product_id")
);

CREATE TABLE "applied_digests" (
    "digest" TEXT NOT NULL,

    CONSTRAINT "applied_digests_pkey" PRIMARY KEY ("digest")
);

CREATE TABLE "added_types" (
    "product_id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "json" TEXT NOT NULL,
    "revision" BIGINT NOT NULL,
    "archived_at" TIMESTAMPTZ(3),

    CONSTRAINT "added_types_pkey" PRIMARY KEY ("product_id","name")
);

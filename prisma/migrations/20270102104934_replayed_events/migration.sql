-- The journeys that Replay gives to events, beside or after their first.
CREATE TABLE "replayed_events" (
    "event_id" TEXT COLLATE "C" NOT NULL,
    "operation_id" UUID NOT NULL,
    "organization_id" INTEGER NOT NULL,
    "endpoint_id" UUID NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "delivery_id" UUID,
    "since" TIMESTAMPTZ(3),
    "earlier_delivery_id" UUID,
    "is_beside" BOOLEAN NOT NULL,

    CONSTRAINT "replayed_events_pkey" PRIMARY KEY ("event_id", "operation_id", "organization_id")
);

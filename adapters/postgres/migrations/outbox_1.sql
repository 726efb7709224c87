-- An empty topic means the relay's own.
CREATE TABLE {schema}.pinsync_outbox (
    seq            bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    message_id     uuid NOT NULL,
    aggregate_id   uuid NOT NULL,
    version        bigint NOT NULL,
    occurred_at    timestamptz NOT NULL,
    enqueued_at    timestamptz NOT NULL DEFAULT now(),
    topic          text NOT NULL DEFAULT '',
    aggregate_type text NOT NULL,
    traceparent    text NOT NULL DEFAULT '',
    tracestate     text NOT NULL DEFAULT '',
    correlation_id text NOT NULL DEFAULT '',
    payload        bytea,
    failures       integer NOT NULL DEFAULT 0,
    held_until     timestamptz,
    last_error     text
);
CREATE INDEX pinsync_outbox_held ON {schema}.pinsync_outbox (aggregate_id) WHERE held_until IS NOT NULL;

-- A resync updates every row. Half-empty pages let it do so without touching the
-- index, in half the time.
CREATE TABLE {schema}.handbook_countries (
    id                  bigint PRIMARY KEY,
    name                text NOT NULL,
    is_archived         boolean NOT NULL DEFAULT false,
    short_name          text,
    default_currency_id bigint,
    default_language_id bigint,
    replica_version     bigint NOT NULL,
    synced_at           timestamptz NOT NULL DEFAULT now()
) WITH (fillfactor = 50);

-- timestamptz stops at microseconds; last_event_ticks is .NET's seventh digit.
CREATE TABLE {schema}.handbook_regions (
    id               bigint PRIMARY KEY,
    name             text NOT NULL,
    is_archived      boolean NOT NULL DEFAULT false,
    country_id       bigint,
    last_event_at    timestamptz NOT NULL,
    last_event_ticks smallint NOT NULL DEFAULT 0,
    synced_at        timestamptz NOT NULL DEFAULT now()
) WITH (fillfactor = 50);

CREATE TABLE {schema}.handbook_cities (
    id              bigint PRIMARY KEY,
    name            text NOT NULL,
    is_archived     boolean NOT NULL DEFAULT false,
    country_id      bigint,
    region_id       bigint,
    replica_version bigint NOT NULL,
    synced_at       timestamptz NOT NULL DEFAULT now()
) WITH (fillfactor = 50);

CREATE TABLE {schema}.handbook_currencies (
    id              bigint PRIMARY KEY,
    name            text NOT NULL,
    is_archived     boolean NOT NULL DEFAULT false,
    code            text,
    symbol          text,
    replica_version bigint NOT NULL,
    synced_at       timestamptz NOT NULL DEFAULT now()
) WITH (fillfactor = 50);

-- mark is the first 16 bytes of the SHA-256 of the idempotency key.
CREATE TABLE {schema}.pinsync_inbox (
    mark      uuid PRIMARY KEY,
    marked_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX pinsync_inbox_marked_at ON {schema}.pinsync_inbox (marked_at);

CREATE TABLE {schema}.pinsync_positions (
    consumer_group text NOT NULL,
    topic          text NOT NULL,
    topic_id       uuid NOT NULL,
    partition      integer NOT NULL,
    next_offset    bigint NOT NULL,
    PRIMARY KEY (consumer_group, topic, topic_id, partition)
);

CREATE TABLE {schema}.pinsync_resolved_letters (
    consumer_group    text NOT NULL,
    topic             text NOT NULL,
    partition         integer NOT NULL,
    source_offset     bigint NOT NULL,
    source_unix_milli bigint NOT NULL,
    resolution        text NOT NULL,
    resolved_at       timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (consumer_group, topic, partition, source_offset, source_unix_milli)
);

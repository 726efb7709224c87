-- What each stream is a copy of. The record is json, since jsonb refuses some escapes.
CREATE TABLE {schema}.pinsync_definitions (
    section  text PRIMARY KEY,
    revision bigint NOT NULL,
    record   json NOT NULL
);

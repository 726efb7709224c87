-- The record that a mark counts for. It is NULL in a mark made without it.
ALTER TABLE {schema}.pinsync_inbox ADD COLUMN record_id bigint;

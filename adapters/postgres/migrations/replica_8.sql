-- A large batch leaves one row, with all its other marks in an array. They get rows of their
-- own only once a mark is looked up.
ALTER TABLE {schema}.pinsync_inbox ADD COLUMN unindexed uuid[];
CREATE INDEX pinsync_inbox_unindexed ON {schema}.pinsync_inbox (marked_at) WHERE unindexed IS NOT NULL;

-- Once pages are reused, a BRIN index has each search for old marks read the whole table.
DROP INDEX IF EXISTS {schema}.pinsync_inbox_marked_at;
CREATE INDEX pinsync_inbox_marked_at ON {schema}.pinsync_inbox (marked_at);

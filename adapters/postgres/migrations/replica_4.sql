-- A B-tree makes each mark half as dear again to write. A BRIN index costs almost nothing,
-- and still lets the search for old marks pass over the many of a recent bootstrap.
DROP INDEX IF EXISTS {schema}.pinsync_inbox_marked_at;
CREATE INDEX pinsync_inbox_marked_at ON {schema}.pinsync_inbox USING brin (marked_at);

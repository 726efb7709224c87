-- A writer calls this before it writes a project. Until its transaction ends, a rename
-- of the region or the city waits, and then finds the project.
--
-- The row locks make that safe. The advisory locks make it fair: they queue the writer
-- behind a rename that waits. A transaction takes at most 32, since the server has room for few.
--
-- It runs with its owner's rights, since a row lock needs the right to update the row.
CREATE OR REPLACE FUNCTION {schema}.pinsync_lock_names(region_id bigint, city_id bigint, OUT region_name text, OUT city_name text)
LANGUAGE plpgsql VOLATILE SECURITY DEFINER SET search_path = pg_catalog, {schema}, pg_temp AS $$
DECLARE
    turns int := set_config('pinsync.turns', (coalesce(nullif(current_setting('pinsync.turns', true), ''), '0')::int + 2)::text, true);
BEGIN
    PERFORM pg_advisory_xact_lock_shared(r.tableoid::int, (r.id % 2147483647)::int)
        FROM handbook_regions AS r WHERE r.id = pinsync_lock_names.region_id AND turns <= 32;
    SELECT r.name INTO region_name FROM handbook_regions AS r WHERE r.id = pinsync_lock_names.region_id FOR SHARE;
    PERFORM pg_advisory_xact_lock_shared(c.tableoid::int, (c.id % 2147483647)::int)
        FROM handbook_cities AS c WHERE c.id = pinsync_lock_names.city_id AND turns <= 32;
    SELECT c.name INTO city_name FROM handbook_cities AS c WHERE c.id = pinsync_lock_names.city_id FOR SHARE;
END
$$;
REVOKE ALL ON FUNCTION {schema}.pinsync_lock_names(bigint, bigint) FROM PUBLIC;

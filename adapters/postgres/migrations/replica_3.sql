-- A writer calls this before it writes a project. Until its transaction ends, a rename
-- of the region or the city waits, and then finds the project.
--
-- It runs with its owner's rights, since a row lock needs the right to update the row.
CREATE OR REPLACE FUNCTION {schema}.pinsync_lock_names(region_id bigint, city_id bigint, OUT region_name text, OUT city_name text)
LANGUAGE plpgsql VOLATILE SECURITY DEFINER SET search_path = pg_catalog, {schema}, pg_temp AS $$
BEGIN
    SELECT r.name INTO region_name FROM handbook_regions AS r WHERE r.id = pinsync_lock_names.region_id FOR SHARE;
    SELECT c.name INTO city_name FROM handbook_cities AS c WHERE c.id = pinsync_lock_names.city_id FOR SHARE;
END
$$;
REVOKE ALL ON FUNCTION {schema}.pinsync_lock_names(bigint, bigint) FROM PUBLIC;

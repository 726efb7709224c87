-- For the regions of a country and the cities of a region. The name is left out, so that
-- a rename still touches no index.
CREATE INDEX pinsync_regions_by_country ON {schema}.handbook_regions (country_id);
CREATE INDEX pinsync_cities_by_region ON {schema}.handbook_cities (region_id);

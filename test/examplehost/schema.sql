CREATE TABLE IF NOT EXISTS projects (
    id           uuid PRIMARY KEY,
    title        text NOT NULL,
    floors       integer NOT NULL,
    country_id   bigint NOT NULL,
    region_id    bigint NOT NULL,
    region_label text NOT NULL,
    city_id      bigint NOT NULL,
    city_label   text NOT NULL,
    price        bigint NOT NULL,
    currency_id  bigint NOT NULL,
    revision     bigint NOT NULL,
    edited_at    timestamptz NOT NULL,
    edited_by    text NOT NULL
);
CREATE INDEX IF NOT EXISTS projects_by_region ON projects (region_id);
CREATE INDEX IF NOT EXISTS projects_by_city ON projects (city_id);

CREATE OR REPLACE VIEW project_snapshots AS
SELECT id, json_build_object(
    'Id', id, 'Title', title, 'Floors', floors, 'CountryID', country_id,
    'RegionID', region_id, 'RegionLabel', region_label, 'CityID', city_id, 'CityLabel', city_label,
    'Price', price, 'CurrencyID', currency_id, 'Revision', revision, 'EditedAt', edited_at, 'EditedBy', edited_by) AS payload
FROM projects;

CREATE TABLE IF NOT EXISTS projects (
    id           uuid PRIMARY KEY,
    title        text NOT NULL,
    floors       integer NOT NULL,
    country_id   bigint NOT NULL,
    region_id    bigint NOT NULL,
    region_label text NOT NULL,
    city_id      bigint NOT NULL,
    city_label   text NOT NULL,
    revision     bigint NOT NULL,
    edited_at    timestamptz NOT NULL,
    edited_by    text NOT NULL
);
CREATE INDEX IF NOT EXISTS projects_by_region ON projects (region_id);
CREATE INDEX IF NOT EXISTS projects_by_city ON projects (city_id);

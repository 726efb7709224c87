CREATE TABLE {schema}.projects (
    id           uuid PRIMARY KEY,
    developer_id uuid NOT NULL,
    name         text NOT NULL,
    country_id   bigint NOT NULL,
    region_id    bigint NOT NULL,
    region_name  text NOT NULL,
    city_id      bigint NOT NULL,
    city_name    text NOT NULL,
    version      bigint NOT NULL DEFAULT 1,
    currency_id  bigint,
    attributes   jsonb DEFAULT '{}',
    updated_at   timestamptz NOT NULL DEFAULT now(),
    updated_by   text NOT NULL DEFAULT ''
);
CREATE INDEX projects_region_id ON {schema}.projects (region_id);
CREATE INDEX projects_city_id ON {schema}.projects (city_id);

-- Our own example, not the platform's contract: a project table as Entity Framework makes one.

CREATE SCHEMA platform;

CREATE TABLE platform."Projects" (
    "Id" uuid NOT NULL,
    "DeveloperId" uuid NOT NULL,
    "Name" character varying(200) NOT NULL,
    "Class" integer NOT NULL,
    "RegionId" integer,
    "RegionName" character varying(200),
    "CityId" integer,
    "CityName" character varying(200),
    "Latitude" double precision,
    "Longitude" double precision,
    "MinPrice" numeric(18, 2),
    "SalesStartOn" date,
    "Amenities" text[] NOT NULL,
    "IsDeleted" boolean NOT NULL,
    "Revision" integer NOT NULL,
    "UpdatedAt" timestamp with time zone NOT NULL,
    "UpdatedBy" character varying(100) NOT NULL,
    CONSTRAINT "PK_Projects" PRIMARY KEY ("Id")
);

CREATE INDEX "IX_Projects_RegionId" ON platform."Projects" ("RegionId");
CREATE INDEX "IX_Projects_CityId" ON platform."Projects" ("CityId");

-- The payload of project-upserted. It must match what the platform's own writer sends.
CREATE VIEW platform.project_snapshots AS
SELECT "Id" AS id, jsonb_build_object(
    'Id', "Id", 'DeveloperId', "DeveloperId", 'Name', "Name", 'Class', "Class",
    'RegionId', "RegionId", 'RegionName', "RegionName", 'CityId', "CityId", 'CityName', "CityName",
    'Location', jsonb_build_object('Latitude', "Latitude", 'Longitude', "Longitude"),
    'MinPrice', "MinPrice", 'SalesStartOn', "SalesStartOn", 'Amenities', "Amenities",
    'IsDeleted', "IsDeleted", 'Version', "Revision"
) AS payload
FROM platform."Projects";

-- The project that events.jsonl refers to.
INSERT INTO platform."Projects" VALUES (
    '00000000-0000-4000-8000-000000000002', '00000000-0000-4000-8000-000000000001', 'Esil Riverside', 1,
    NULL, NULL, 100, 'Nur-Sultan', 51.1605, 71.4704, 18500000.00, '2025-09-01', '{Parking,Playground}',
    false, 1, '2025-09-01T09:00:00Z', 'editor'
);

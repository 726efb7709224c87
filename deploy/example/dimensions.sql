-- Our own example, not the platform's contract: a table for each level of the hierarchy.

CREATE TABLE dim_developer (
    DeveloperId UUID,
    Name String,
    LegalName Nullable(String),
    Status LowCardinality(String),
    LogoFileId Nullable(UUID),
    SourceVersion Int64,
    UpsertedAt DateTime64(9, 'UTC')
) ENGINE = ReplacingMergeTree(UpsertedAt) ORDER BY DeveloperId;

CREATE TABLE dim_project (
    ProjectId UUID,
    DeveloperId UUID,
    Name String,
    Class Enum8('Economy' = 0, 'Comfort' = 1, 'Business' = 2, 'Premium' = 3),
    RegionId Nullable(Int32),
    RegionName LowCardinality(Nullable(String)),
    CityId Nullable(Int32),
    CityName LowCardinality(Nullable(String)),
    Latitude Nullable(Float64),
    Longitude Nullable(Float64),
    MinPrice Nullable(Decimal(18, 2)),
    SalesStartOn Nullable(Date),
    Amenities Array(LowCardinality(String)),
    IsDeleted Bool DEFAULT false,
    SourceVersion Int64,
    UpsertedAt DateTime64(9, 'UTC')
) ENGINE = ReplacingMergeTree(UpsertedAt) ORDER BY ProjectId;

CREATE TABLE dim_building (
    BuildingId UUID,
    ProjectId UUID,
    Name String,
    Address Nullable(String),
    Stage Enum8('Planned' = 0, 'UnderConstruction' = 1, 'Commissioned' = 2),
    Floors UInt8,
    CeilingHeight Nullable(Float32),
    CompletionOn Nullable(Date32),
    SourceVersion Int64,
    UpsertedAt DateTime64(9, 'UTC')
) ENGINE = ReplacingMergeTree(UpsertedAt) ORDER BY BuildingId;

CREATE TABLE dim_layout_group (
    LayoutGroupId UUID,
    ProjectId UUID,
    BuildingIds Array(UUID),
    Name String,
    Rooms UInt8,
    IsStudio Bool DEFAULT false,
    SourceVersion Int64,
    UpsertedAt DateTime64(9, 'UTC')
) ENGINE = ReplacingMergeTree(UpsertedAt) ORDER BY LayoutGroupId;

CREATE TABLE dim_layout (
    LayoutId UUID,
    LayoutGroupId UUID,
    Code String,
    TotalArea Decimal(7, 2),
    LivingArea Nullable(Decimal(7, 2)),
    RoomAreas Map(String, Decimal(7, 2)),
    Features Array(LowCardinality(String)),
    PlanFileId Nullable(UUID),
    SourceVersion Int64,
    UpsertedAt DateTime64(9, 'UTC')
) ENGINE = ReplacingMergeTree(UpsertedAt) ORDER BY LayoutId;

CREATE TABLE dim_property_object (
    PropertyObjectId UUID,
    BuildingId UUID,
    LayoutId Nullable(UUID),
    Kind Enum8('Apartment' = 0, 'Commercial' = 1, 'Parking' = 2, 'Storage' = 3),
    Status LowCardinality(String),
    Number String,
    Floor Int16,
    Area Decimal(7, 2),
    Price Nullable(Decimal(18, 2)),
    Currency FixedString(3) DEFAULT 'KZT',
    PricePerMeter Nullable(Decimal(18, 2)) ALIAS Price / nullIf(Area, 0),
    ReservedUntil Nullable(DateTime64(3, 'UTC')),
    SourceVersion Int64,
    UpsertedAt DateTime64(9, 'UTC')
) ENGINE = ReplacingMergeTree(UpsertedAt) ORDER BY PropertyObjectId;

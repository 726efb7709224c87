# Our own example, not the platform's contract. It describes projects.sql and dimensions.sql.

handbook:
  projects:
    schema: platform
    table: Projects
    columns:
      id: Id
      version: Revision
      region_id: RegionId
      region_name: RegionName
      city_id: CityId
      city_name: CityName
      updated_at: UpdatedAt
      updated_by: UpdatedBy
    snapshots: project_snapshots

dimensions:
  developer:
    enums:
      Status: {0: Draft, 1: Published, 2: Hidden}
  project:
    topic: pin.chessboard.project-upserted.v1 # which a rename writes too
    fields: {Latitude: $.Location.Latitude, Longitude: $.Location.Longitude}
    enums:
      Class: {0: Economy, 1: Comfort, 2: Business, 3: Premium}
  building:
    topic: pin.chessboard.building-upserted.v1
  layout_group:
    topic: pin.chessboard.layout-group-upserted.v1
  layout:
    topic: pin.chessboard.layout-upserted.v1
    fields: {TotalArea: $.Area.Total, LivingArea: $.Area.Living, RoomAreas: $.Area.Rooms}
  property_object:
    topic: pin.chessboard.property-object-upserted.v1
    fields: {Price: $.Offer.Price, Currency: $.Offer.Currency}
    enums:
      Status: {0: Available, 1: Reserved, 2: Sold}

package configfile

// Projects is handbook.projects. The part that knows PostgreSQL checks its values.
type Projects struct {
	// None asks for a replica alone.
	None                     bool
	Schema, Table, Snapshots string
	Columns                  ProjectColumns
	Publish                  []string
}

// ProjectColumns converts to postgres.ProjectColumns, whose package this one must not link.
type ProjectColumns struct {
	ID, Version          string
	RegionID, RegionName string
	CityID, CityName     string
	UpdatedAt, UpdatedBy string
}

func (f *File) readProjects(n *node) error {
	p := &Projects{None: n.shape == scalar}
	if f.Projects = p; p.None {
		if n.text != "none" {
			return n.errorf("it takes `none`, or the keys table and columns, not %.40q", n.text)
		}
		return nil
	}
	return n.keys(
		key{"schema", textInto(&p.Schema)}, key{"table", textInto(&p.Table)},
		key{"columns", p.Columns.read}, key{"publish", listInto(&p.Publish)}, key{"snapshots", textInto(&p.Snapshots)},
	)
}

func (c *ProjectColumns) read(n *node) error {
	return n.keys(
		key{"id", textInto(&c.ID)}, key{"version", textInto(&c.Version)},
		key{"region_id", textInto(&c.RegionID)}, key{"region_name", textInto(&c.RegionName)},
		key{"city_id", textInto(&c.CityID)}, key{"city_name", textInto(&c.CityName)},
		key{"updated_at", textInto(&c.UpdatedAt)}, key{"updated_by", textInto(&c.UpdatedBy)},
	)
}

// RefuseProjects returns why as a mistake at handbook.projects, which must be given.
func (f *File) RefuseProjects(why error) error {
	return f.named(f.root.at(HandbookSection...).at("projects").errorf("%v", why))
}

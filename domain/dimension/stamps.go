package dimension

// Stamps holds the stamp of each stored entity.
type Stamps map[Key]Stamp

// StampsOf indexes rows, which are of distinct entities.
func StampsOf[R Row](rows []R) Stamps {
	stamps := make(Stamps, len(rows))
	for _, row := range rows {
		stamps[row.Key()] = row.Stamp()
	}
	return stamps
}

package clickhouse

// Settings are the arguments of [Open].
type Settings struct {
	DSN    string
	Config Config
}

// ProvideDB is [Open] with its clean-up, as wire takes it.
func ProvideDB(s Settings) (*DB, func(), error) {
	db, err := Open(s.DSN, s.Config)
	if err != nil {
		return nil, nil, err
	}
	return db, func() { _ = db.Close() }, nil
}

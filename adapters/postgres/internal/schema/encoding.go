package schema

import (
	"context"
	"fmt"

	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/session"
)

const (
	utf8Encoding = "UTF8"
	// noEncoding converts nothing, so it gives our UTF-8 back as it came.
	noEncoding = "SQL_ASCII"
)

// EncodingWarning says what the database's encoding puts at risk. It is empty for UTF8.
func EncodingWarning(ctx context.Context, on session.Session) (string, error) {
	encoding, err := readEncoding(ctx, on)
	switch {
	case err != nil, encoding == utf8Encoding:
		return "", err
	case encoding == noEncoding:
		return `the database's encoding is SQL_ASCII: names are kept whole, but jsonb refuses a \u escape beyond ASCII, ` +
			"and text that others write in another encoding cannot be read; move to a UTF8 database", nil
	}
	return fmt.Sprintf("the database's encoding is %s: an event with a character that it lacks becomes a dead letter; "+
		"move to a UTF8 database, then replay the letters", encoding), nil
}

// refuseNarrowEncoding keeps a new replica out of a database that cannot hold every name.
func refuseNarrowEncoding(ctx context.Context, on session.Session) error {
	encoding, err := readEncoding(ctx, on)
	if err != nil || encoding == utf8Encoding || encoding == noEncoding {
		return err
	}
	return fmt.Errorf("the database's encoding is %s, which cannot hold every name: use a UTF8 database", encoding)
}

func readEncoding(ctx context.Context, on session.Session) (string, error) {
	return session.QueryValue[string](ctx, on, "SELECT current_setting('server_encoding')")
}

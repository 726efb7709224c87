package handbook

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const (
	defaultPageSize = 50
	maxPageSize     = 1000
)

// ErrInvalidSearch means that a Search has a negative Limit, or an After that no Page gave.
var ErrInvalidSearch = errors.New("invalid search")

// Search selects records by name. The zero value asks for the first page of those not archived.
type Search struct {
	// Prefix is the start of a name as someone typed it. Letter case, accents, and ё against е
	// make no difference, and a hyphen is a space. No character is a wildcard.
	Prefix       string
	WithArchived bool
	// Limit is the most records in the page; default 50, and never more than 1,000.
	Limit int
	// After is the Next of the page before.
	After string
}

// Page is some records, in order of name and then of id.
type Page struct {
	Records []Record
	// Next is empty on the last page, and safe in a URL. It marks a place in the order, so
	// records that come, go or are renamed between pages move no other record to another page.
	Next string
}

// Page returns the page that s selects from records, which may be in any order.
func (s Search) Page(records []Record) (Page, error) {
	if s.Limit < 0 {
		return Page{}, fmt.Errorf("%w: Limit is %d", ErrInvalidSearch, s.Limit)
	}
	after, err := parseCursor(s.After)
	if err != nil {
		return Page{}, err
	}

	type match struct {
		cursor
		record *Record
	}
	var matches []match
	prefix := fold(s.Prefix)
	for i, r := range records {
		at := cursor{fold(r.Name), r.ID}
		if (s.WithArchived || !r.Archived) && strings.HasPrefix(at.name, prefix) && at.compare(after) > 0 {
			matches = append(matches, match{at, &records[i]})
		}
	}
	slices.SortFunc(matches, func(a, b match) int { return a.compare(b.cursor) })

	var page Page
	limit := min(cmp.Or(s.Limit, defaultPageSize), maxPageSize)
	if len(matches) > limit {
		matches = matches[:limit]
		page.Next = matches[limit-1].encode()
	}
	for _, m := range matches {
		page.Records = append(page.Records, *m.record)
	}
	return page, nil
}

// cursor is a place in the order of a search. The zero value comes before every record.
type cursor struct {
	name string // folded
	id   int64
}

func (c cursor) compare(other cursor) int {
	return cmp.Or(strings.Compare(c.name, other.name), cmp.Compare(c.id, other.id))
}

func (c cursor) encode() string {
	return base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, "%d:%s", c.id, c.name))
}

func parseCursor(encoded string) (cursor, error) {
	if encoded == "" {
		return cursor{}, nil
	}
	text, decodeErr := base64.RawURLEncoding.DecodeString(encoded)
	digits, name, found := strings.Cut(string(text), ":")
	id, parseErr := strconv.ParseInt(digits, 10, 64)
	if decodeErr != nil || !found || parseErr != nil {
		return cursor{}, fmt.Errorf("%w: After is not the Next of a page", ErrInvalidSearch)
	}
	return cursor{name, id}, nil
}

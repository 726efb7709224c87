package porttest

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
)

var errUnencodable = errors.New("porttest: unencodable on purpose")

// ProjectEncoding checks a built-in project table whose encoder fails. It
// must write its events with encode.
//
// An event describes the row as it was stored, so the failure comes after the
// write. The transaction stays usable, and the caller must fail it or its attempt.
func ProjectEncoding(t *testing.T, open func(t *testing.T, encode ports.ProjectEncoder) ports.ReplicaStore) {
	t.Helper()
	run(t, func(t *testing.T) ports.ReplicaStore { return open(t, encodeAllButAtlantis) }, []rule[ports.ReplicaStore]{
		{"Save returns the encoder's error", saveReturnsEncoderError},
		{"Refresh makes the encoder's error a defect", refreshMakesEncoderErrorADefect},
	})
}

func encodeAllButAtlantis(p project.Project) ([]byte, error) {
	if p.CityName == "Atlantis" {
		return nil, errUnencodable
	}
	return []byte("{}"), nil
}

func saveReturnsEncoderError(ctx context.Context, t *testing.T, store ports.ReplicaStore) {
	commit(ctx, t, store, func(ctx context.Context, tx ports.Tx) {
		p := save(ctx, t, tx, fullProject(1))
		p.CityName = "Atlantis"
		abortAttempt(ctx, t, tx, func() {
			_, _, err := tx.PutProject(ctx, p)
			wantError(t, "Save", err, errUnencodable)
			if _, defect := errors.AsType[*event.Defect](err); defect {
				t.Errorf("Save returned the defect %v, but no event is at fault", err)
			}
			wantVersions(ctx, t, tx, "after the failure", 2)
		})
		wantVersions(ctx, t, tx, "after the attempt", 1)
	})
}

func refreshMakesEncoderErrorADefect(ctx context.Context, t *testing.T, store ports.ReplicaStore) {
	commit(ctx, t, store, func(ctx context.Context, tx ports.Tx) {
		var refreshes []project.Refresh
		for i, city := range []string{"Kazan", "Atlantis", "Kazan"} {
			refresh, _ := renamed(save(ctx, t, tx, fullProject(i+1)).Placement(), city)
			refreshes = append(refreshes, refresh)
		}
		abortAttempt(ctx, t, tx, func() {
			events, err := projectsOf(t, tx).Refresh(ctx, refreshes)
			// Any other error would be retried for ever, and stop the stream.
			defect, ok := errors.AsType[*event.Defect](err)
			if !ok || defect.Code != event.CodeStoreRefused ||
				!strings.Contains(defect.Reason, numberedID(2).String()) || !strings.Contains(defect.Reason, errUnencodable.Error()) {
				t.Errorf("Refresh returned the error %v, want a %s defect that names the project and the cause", err, event.CodeStoreRefused)
			}
			equal(t, "events", nil, events)
			wantVersions(ctx, t, tx, "after the failure", 2, 2, 2)
		})
		wantVersions(ctx, t, tx, "after the attempt", 1, 1, 1)
	})
}

func wantVersions(ctx context.Context, t *testing.T, tx ports.Tx, when string, want ...int64) {
	t.Helper()
	var got []int64
	for _, p := range find(ctx, t, tx, project.Filter{All: true}) {
		got = append(got, p.Version)
	}
	equal(t, "the projects' versions "+when, want, got)
}

package app_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/adapters/memory"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
	"github.com/pin-chessboard/pinsync/ports/portmock"
)

func riverside() project.Project {
	return project.Project{
		ID: guid(1), DeveloperID: guid(1), Name: "Riverside",
		References: handbook.References{CountryID: 1, RegionID: 16, CityID: 7},
	}
}

func (w *world) save(p project.Project) error {
	return w.store.Atomically(w.Context(), func(ctx context.Context, tx ports.Tx) error {
		_, err := app.SaveProject(ctx, tx, p, event.Trace{CorrelationID: "c"})
		return err
	})
}

func TestSavingFillsInTheNamesAndEnqueuesTheEvent(t *testing.T) {
	inWorld(t, func(w *world) {
		p := riverside()
		p.CityName = "What the caller thought"
		w.must(w.save(p))
		w.must(w.save(w.project(1)))
		w.equal("project", w.shown(1), "Tatarstan, Kazan v2")

		events := w.outbox()
		w.equal("versions", []int64{events[0].Version, events[1].Version}, []int64{1, 2})
		w.equal("trace", events[0].Trace, event.Trace{CorrelationID: "c"})
	})
}

func TestABadProjectIsRefusedWithATypedErrorAndNoEvent(t *testing.T) {
	for want, spoil := range map[error]func(*project.Project){
		handbook.ErrCountryNotFound:       func(p *project.Project) { p.CountryID = 99 },
		handbook.ErrRegionNotFound:        func(p *project.Project) { p.RegionID = 99 },
		handbook.ErrCityNotFound:          func(p *project.Project) { p.CityID = 99 },
		handbook.ErrCurrencyNotFound:      func(p *project.Project) { p.CurrencyID = 99 },
		handbook.ErrCountryArchived:       func(p *project.Project) { p.CountryID = 3 },
		handbook.ErrRegionArchived:        func(p *project.Project) { p.RegionID = 3 },
		handbook.ErrCityArchived:          func(p *project.Project) { p.CityID = 3 },
		handbook.ErrCurrencyArchived:      func(p *project.Project) { p.CurrencyID = 3 },
		handbook.ErrCityRegionMismatch:    func(p *project.Project) { p.RegionID = 2 },
		handbook.ErrCityCountryMismatch:   func(p *project.Project) { p.CountryID = 2 },
		handbook.ErrRegionCountryMismatch: func(p *project.Project) { p.CountryID, p.CityID = 2, 2 },
		project.ErrInvalid:                func(p *project.Project) { p.Name = " " },
		project.ErrVersionConflict:        func(p *project.Project) { p.Version = 1 },
	} {
		t.Run(want.Error(), func(t *testing.T) {
			inWorld(t, func(w *world) {
				for _, kind := range handbook.Kinds() {
					w.edit(func(ctx context.Context, tx ports.Tx) error {
						return tx.Write(ctx, []handbook.Record{{Kind: kind, ID: 2, Name: "Other"}, {Kind: kind, ID: 3, Name: "Gone", Archived: true}}, nil, handbook.Newer)
					})
				}
				p := riverside()
				spoil(&p)
				w.equal("error", w.save(p), want)
				w.equal("events", len(w.outbox()), 0)
			})
		})
	}
}

func TestAnArchivedReferenceMayStay(t *testing.T) {
	inWorld(t, func(w *world) {
		w.must(w.save(riverside()))
		w.run(w.handbook(app.HandbookConfig{}))
		w.send(message(cities, `{"Id":7,"Name":"Kazan","ReplicaVersion":1,"IsArchived":true}`))
		w.must(w.save(w.project(1)))
	})
}

func TestAnEditReadBeforeARefreshIsAVersionConflict(t *testing.T) {
	inWorld(t, func(w *world) {
		w.must(w.save(riverside()))
		read := w.project(1)
		w.run(w.handbook(app.HandbookConfig{}))
		w.send(city(7, "Qazan", 1))
		w.equal("error", w.save(read), project.ErrVersionConflict)
	})
}

func TestAWrapperOfTheBuiltInTableDoesNotKeepProjectsFromBeingSaved(t *testing.T) {
	inWorld(t, func(w *world) {
		projects := memory.NewProjects(jsoncodec.EncodeProject)
		w.store = memory.NewStore(func(tx *memory.Tx) ports.ProjectStore { return struct{ ports.ProjectStore }{projects.In(tx)} })
		w.equal("error, which is about the empty replica", w.save(riverside()), handbook.ErrCountryNotFound)
	})
}

func TestSaveProjectPointsAHostWithItsOwnTableToResolve(t *testing.T) {
	inWorld(t, func(w *world) {
		w.store = memory.NewStore(nil)
		w.contains("error", fmt.Sprint(w.save(riverside())), "call Resolve")
	})
}

func TestResolveDoesNotTakeAnOutageForAMissingRecord(t *testing.T) {
	tx := &portmock.SaveTxMock{
		ReadNamesFunc: func(context.Context, handbook.References) (handbook.Names, bool, error) {
			return handbook.Names{}, false, nil
		},
		ReadReferencesFunc: func(context.Context, []handbook.Key) ([]handbook.Record, error) { return nil, errDown },
	}
	if _, err := app.Resolve(t.Context(), tx, riverside().References, handbook.References{}); !errors.Is(err, errDown) {
		t.Errorf("got %v, want the store's error", err)
	}
}

func TestResolveReadsWholeRecordsOnlyIfTheShortcutDeclines(t *testing.T) {
	refs := riverside().References
	for name, test := range map[string]struct {
		usual    bool
		err      error
		wantCity string
		reads    int
	}{
		"the usual save": {usual: true, wantCity: "Kazan"},
		"another":        {wantCity: "Archived", reads: 1},
		"an outage":      {err: errDown},
	} {
		tx := &portmock.SaveTxMock{
			ReadNamesFunc: func(context.Context, handbook.References) (names handbook.Names, usual bool, err error) {
				if test.usual {
					names.City = "Kazan"
				}
				return names, test.usual, test.err
			},
			ReadReferencesFunc: func(_ context.Context, keys []handbook.Key) (records []handbook.Record, _ error) {
				for _, key := range keys {
					records = append(records, handbook.Record{Kind: key.Kind, ID: key.ID, Name: "Archived", Archived: true})
				}
				return records, nil
			},
		}
		names, err := app.Resolve(t.Context(), tx, refs, refs)
		if reads := len(tx.ReadReferencesCalls()); names.City != test.wantCity || !errors.Is(err, test.err) || reads != test.reads {
			t.Errorf("%s gave %+v and %v after %d reads", name, names, err, reads)
		}
	}
}

func TestCheckReferenceShareLocksOneRecordAndLetsAnArchivedOneStay(t *testing.T) {
	mark := handbook.Record{Kind: handbook.Currency, ID: 276, Name: "Mark", Archived: true}
	tx := &portmock.SaveTxMock{ReadReferencesFunc: func(_ context.Context, keys []handbook.Key) ([]handbook.Record, error) {
		if len(keys) != 1 || keys[0] != mark.Key() {
			return nil, errDown
		}
		return []handbook.Record{mark}, nil
	}}
	if _, err := app.CheckReference(t.Context(), tx, mark.Key()); !errors.Is(err, handbook.ErrCurrencyArchived) {
		t.Errorf("choosing it gave %v", err)
	}
	if got, err := app.CheckReference(t.Context(), tx, mark.Key(), mark.Key()); got != mark || err != nil {
		t.Errorf("keeping it gave %v, %v", got, err)
	}
	if _, err := app.CheckReference(t.Context(), tx, handbook.Key{Kind: handbook.City, ID: 7}); !errors.Is(err, errDown) {
		t.Errorf("an outage gave %v, want the store's error", err)
	}
}

func TestPublishEnqueuesTheRowUnderItsTraceAndIsUndoneWithIt(t *testing.T) {
	inWorld(t, func(w *world) {
		w.addProject(1, 7, "Kazan")
		publish := func(id int, then error) error {
			return w.store.RunInTx(w.Context(), func(ctx context.Context, tx *memory.Tx) error {
				return errors.Join(app.NewWritePath(tx).Publish(ctx, guid(id), event.Trace{CorrelationID: "c"}), then)
			})
		}
		w.equal("error of a failed save", publish(1, errDown), errDown)
		w.equal("error of a missing project", publish(2, nil), project.ErrNotFound)
		w.must(publish(1, nil))

		payload, err := jsoncodec.EncodeProject(w.project(1))
		w.must(err)
		want := w.project(1).Upserted(payload)
		want.Trace.CorrelationID = "c"
		w.equal("events", w.store.Waiting(), []event.Outgoing{want})

		w.store = memory.NewStore(nil)
		w.equal("error with no table", publish(1, nil), ports.ErrNoProjectPayload)
	})
}

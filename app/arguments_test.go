package app_test

import (
	"context"
	"fmt"
	"reflect"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/adapters/memory"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/ports"
	"github.com/pin-chessboard/pinsync/ports/portmock"
)

// errorsOfEveryCall calls each method that takes a context and returns an error, with zero arguments.
func errorsOfEveryCall(ctx context.Context, value any) map[string]error {
	errs := map[string]error{}
	for method, call := range reflect.ValueOf(value).Methods() {
		kind := call.Type()
		if kind.NumIn() == 0 || kind.In(0) != reflect.TypeFor[context.Context]() || kind.NumOut() == 0 {
			continue
		}
		arguments := []reflect.Value{reflect.ValueOf(ctx)}
		for i := 1; i < kind.NumIn() && (!kind.IsVariadic() || i < kind.NumIn()-1); i++ {
			arguments = append(arguments, reflect.Zero(kind.In(i)))
		}
		if kind.Out(kind.NumOut()-1) == reflect.TypeFor[error]() {
			errs[method.Name], _ = call.Call(arguments)[kind.NumOut()-1].Interface().(error)
		}
	}
	return errs
}

func TestAnArgumentThatCannotWorkIsNamedAndNothingPanics(t *testing.T) {
	inWorld(t, func(w *world) {
		type (
			hc = app.HandbookConfig
			dc = app.DimensionConfig
			rc = app.RelayConfig
		)
		var (
			noStore    *memory.Store
			noObserver *portmock.ObserverMock
			decode     = jsoncodec.DecodeHandbook
			declared   = memory.NewDeclared(&dimension.Schema{Key: "Id"})
		)
		for _, test := range []struct {
			made any
			want string
		}{
			{app.NewHandbookSync(nil, w.store, decode, hc{}), "handbook: the broker is nil"},
			{app.NewHandbookSync(w.broker, nil, decode, hc{}), "handbook: the store is nil"},
			{app.NewHandbookSync(w.broker, noStore, decode, hc{}), "handbook: the store is nil"},
			{app.NewHandbookSync(w.broker, w.store, nil, hc{}), "handbook: the decoder is nil"},
			{app.NewHandbookSync(w.broker, w.store, decode, hc{Observer: noObserver}), "HandbookConfig.Observer is a nil *portmock.ObserverMock"},
			{w.handbook(hc{BatchSize: -1}.WithDefaults()), "HandbookConfig.BatchSize is -1: make it positive"},
			{w.handbook(hc{Retry: app.Backoff{Max: -time.Second}}), "HandbookConfig.Retry.Max is -1s"},
			{app.NewDimensionIngest("site", w.broker, nil, jsoncodec.DecodeDeveloper, dc{}), "site: the store is nil"},
			{app.NewDimensionIngest[dimension.Developer]("site", w.broker, w.table, nil, dc{}), "site: the decoder is nil"},
			{app.NewDeclaredIngest("site", w.broker, declared, nil, dc{}), "site: the decoder is nil"},
			{app.NewDeclaredSampler("site", w.broker, nil, jsoncodec.Declared{}.Decoder, dc{}), "site: the store is nil"},
			{app.NewDeveloperIngest(w.broker, w.table, nil, dc{}), "developer: the decoder is nil"},
			{w.dimension(dc{FlushAfter: -time.Second}), "DimensionConfig.FlushAfter is -1s"},
			{app.NewRelay(nil, w.store, rc{}), "outbox: the broker is nil"},
			{app.NewRelay(w.broker, noStore, rc{}), "outbox: the store is nil"},
			{w.relay(rc{PollEvery: -time.Second}), "RelayConfig.PollEvery is -1s"},
		} {
			for method, err := range errorsOfEveryCall(w.Context(), test.made) {
				if method == "Run" || method == "Sample" {
					w.contains("the error of "+method, fmt.Sprint(err), test.want)
				} else if err == nil { // It may have met its own zero arguments first.
					w.Errorf("%s gave no error, want %s", method, test.want)
				}
			}
		}
	})
}

type unusableStore struct{ *memory.Store }

func (unusableStore) CheckShape(context.Context) error { return ports.ErrUnusable }

func (unusableStore) Dispatch(context.Context, int, func(context.Context, []ports.Waiting) ports.Dispatched) (int, error) {
	return 0, ports.ErrUnusable
}

func TestRunDoesNotWaitForAStoreThatCanNeverWork(t *testing.T) {
	inWorld(t, func(w *world) {
		ctx, cancel := context.WithTimeout(w.Context(), time.Second)
		defer cancel()
		store := unusableStore{w.store}
		w.equal("the stream's error", app.NewHandbookSync(w.broker, store, jsoncodec.DecodeHandbook, app.HandbookConfig{}).Run(ctx), ports.ErrUnusable)
		w.equal("the relay's error", app.NewRelay(w.broker, store, app.RelayConfig{}).Run(ctx), ports.ErrUnusable)
	})
}

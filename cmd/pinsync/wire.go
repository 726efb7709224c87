//go:build wireinject

package main

import (
	"context"

	"github.com/google/wire"
)

var (
	storeSet  = wire.NewSet(provideChessboard, provideDevelopers)
	systemSet = wire.NewSet(storeSet, provideLogger, provideBroker, provideSystem)
)

// injectStores serves the commands that need no broker.
func injectStores(*settings) (stores, func(), error) {
	panic(wire.Build(storeSet, provideStores))
}

// injectSystem serves the operator's commands, which expose no telemetry.
func injectSystem(*settings, console, parts) (*system, func(), error) {
	panic(wire.Build(systemSet, provideStores, provideNoObserver))
}

// injectSampler serves topics, which needs no store.
func injectSampler(*settings, console, parts) (*system, func(), error) {
	panic(wire.Build(systemSet, provideStoresToSample, provideNoObserver))
}

// injectService serves run.
func injectService(context.Context, *settings, console, parts) (*service, func(), error) {
	panic(wire.Build(systemSet, provideStores, provideRegistry, provideTracing, provideObserver, wire.Struct(new(service), "*")))
}

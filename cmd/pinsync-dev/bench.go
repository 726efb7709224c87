package main

import (
	"context"

	"github.com/pin-chessboard/pinsync/test/bench"
	"github.com/pin-chessboard/pinsync/test/process"
	"github.com/pin-chessboard/pinsync/test/stack"
)

type benchCmd struct {
	Works   []string `arg:"" optional:"" name:"work" help:"handbook, resend, developer, developer-50k, rename, latency, envelope, declared, dimensions, compare, clocks, rebuild, audit, letters, outage, compressed, contention, saves, refusals, refusals-dimension, handbook-x10, developer-x10, rename-x10; by default all."`
	Rounds  int      `default:"5" help:"How often each is measured."`
	Scale   float64  `default:"1" help:"Multiplies every size, for a quick look."`
	Binary  string   `type:"existingfile" placeholder:"FILE" help:"The pinsync to measure; by default the checkout's."`
	Against string   `type:"existingfile" placeholder:"FILE" help:"Another pinsync, such as the last release, for the work compare."`
	Alone   bool     `help:"Leave out the peers and ceilings, for a quick look."`
	Profile string   `placeholder:"DIR" help:"Write a CPU profile of each run there."`

	MemoryCap int64 `placeholder:"MB" help:"Limit the data that pinsync may map in the works audit and letters."`

	Kafka stack.KafkaKind `env:"PINSYNC_STACK_KAFKA" enum:"kfake,apache" default:"apache" help:"apache, which needs Java and Maven, or kfake, which leaves out Kafka Connect."`
}

func (c *benchCmd) Run(ctx context.Context, con console) error {
	opts := bench.Options{
		Only: c.Works, Rounds: c.Rounds, Scale: c.Scale, Kafka: c.Kafka, Alone: c.Alone, Profiles: c.Profile, MemoryCap: c.MemoryCap * 1e6,
		Binary: process.Binary(c.Binary), Against: process.Binary(c.Against),
	}
	return bench.Run(ctx, opts, con.out, con.err)
}

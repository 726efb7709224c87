package main

import (
	"context"
	"fmt"
	"strings"
)

type upCmd struct {
	Broker  brokerFlag `embed:""`
	Cluster bool       `help:"Start three Apache Kafka brokers, a PostgreSQL primary with a standby, and two ClickHouse replicas with ZooKeeper. Needs Java, Maven and Python."`
}

func (c *upCmd) Help() string {
	return "The databases are migrated and the topics exist. Only the variables go to standard output. Ctrl-C stops the servers and removes their data."
}

func (c *upCmd) Run(ctx context.Context, con console) error {
	keep := func(l *local) error {
		var exports strings.Builder
		for _, setting := range l.settings() {
			name, value, _ := strings.Cut(setting, "=")
			fmt.Fprintf(&exports, "export %s='%s'\n", name, strings.ReplaceAll(value, "'", `'\''`))
		}
		if _, err := fmt.Fprint(con.out, exports.String()); err != nil {
			return err
		}
		fmt.Fprintf(con.err, "Ready. ClickHouse also answers at http://%s. Ctrl-C stops the servers and removes their data.\n", l.ClickHouse.HTTPAddr())
		<-ctx.Done()
		return nil
	}
	if c.Cluster {
		return withCluster(ctx, con.err, keep)
	}
	return withLocal(ctx, c.Broker.Kafka, con.err, keep)
}

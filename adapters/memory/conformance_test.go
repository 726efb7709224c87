package memory_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/google/uuid"
	"go.uber.org/goleak"

	"github.com/pin-chessboard/pinsync/adapters/memory"
	"github.com/pin-chessboard/pinsync/domain/column"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
	"github.com/pin-chessboard/pinsync/ports/porttest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestReplicaStore(t *testing.T) {
	porttest.ReplicaStore(t, func(*testing.T) ports.ReplicaStore { return memory.NewStore(nil) })
}

func TestOutbox(t *testing.T) {
	porttest.Outbox(t, func(*testing.T) (ports.ReplicaStore, ports.Outbox) {
		store := memory.NewStore(nil)
		return store, store
	})
}

func TestProjectRepository(t *testing.T) {
	porttest.ProjectRepository(t, func(*testing.T) ports.ReplicaStore { return storeWithProjects() })
}

func TestProjectEncoding(t *testing.T) {
	porttest.ProjectEncoding(t, func(_ *testing.T, encode ports.ProjectEncoder) ports.ReplicaStore {
		return memory.NewStore(memory.NewProjects(encode).In)
	})
}

func TestProjectStore(t *testing.T) {
	open := func(t *testing.T) porttest.ProjectFixture {
		t.Helper()
		store := storeWithProjects()
		return porttest.ProjectFixture{Store: store, Put: func(p project.Placement) error {
			return store.Atomically(t.Context(), func(ctx context.Context, tx ports.Tx) error {
				return saveUpTo(ctx, tx, p)
			})
		}}
	}
	porttest.ProjectStore(t, open)
	porttest.ProjectEvents(t, open)
}

func TestPlaces(t *testing.T) {
	porttest.Places(t, func(*testing.T) porttest.PlacesFixture {
		store := memory.NewStore(nil)
		return porttest.PlacesFixture{Store: store, Places: store}
	})
}

func TestDimensionStore(t *testing.T) {
	porttest.DimensionStore(t, func(*testing.T) ports.DimensionStore[dimension.Developer] {
		return memory.NewDimension[dimension.Developer]()
	})
}

func TestReplicaObstacles(t *testing.T) {
	porttest.ReplicaObstacles(t, func(*testing.T) porttest.ObstacleFixture {
		store := memory.NewStore(nil)
		store.Refuse(func(r handbook.Record) error {
			if r.Name == "Bad" {
				return errBad
			}
			return nil
		})
		return porttest.ObstacleFixture{Store: store, Hold: store.Hold}
	})
}

var errBad = event.Defectf(event.CodeStoreRefused, "Name is Bad")

func TestDimensionRefusals(t *testing.T) {
	porttest.DimensionRefusals(t, func(*testing.T) ports.DimensionStore[dimension.Developer] {
		table := memory.NewDimension[dimension.Developer]()
		table.Refuse(func(d dimension.Developer) *event.Defect {
			if d.Name == "Bad" {
				return errBad
			}
			return nil
		})
		return table
	})
}

func TestDeclaredDimension(t *testing.T) {
	porttest.DeclaredDimension(t, func(*testing.T) ports.DimensionStore[dimension.Record] {
		text := column.Parse("String")
		return memory.NewDeclared(&dimension.Schema{
			Key: "Id", Version: column.Parse("Int64"), Time: column.Parse("DateTime64(3)"),
			Columns: []dimension.Column{{Name: "Name", Type: text}, {Name: "Label", Type: text, Computed: 1}},
		})
	})
}

func brokerFixture(broker *memory.Broker) porttest.BrokerFixture {
	return porttest.BrokerFixture{Broker: broker, NewTopic: func(partitions int) string {
		name := uuid.NewString()
		broker.CreateTopic(name, partitions)
		return name
	}}
}

func TestBroker(t *testing.T) {
	porttest.Broker(t, func(*testing.T) porttest.BrokerFixture { return brokerFixture(memory.NewBroker()) })
}

func TestRetention(t *testing.T) {
	porttest.Retention(t, func(*testing.T) porttest.RetentionFixture {
		broker := memory.NewBroker()
		return porttest.RetentionFixture{
			BrokerFixture: brokerFixture(broker),
			Expire:        func(p event.Partition, before int64) { broker.Expire(p.Topic, p.Index, before) },
		}
	})
}

func TestTransactions(t *testing.T) {
	porttest.Transactions(t, func(t *testing.T) porttest.TransactionFixture {
		broker := memory.NewBroker()
		return porttest.TransactionFixture{BrokerFixture: brokerFixture(broker), Begin: func(m event.Message) func() {
			commit, err := broker.BeginTransaction(m)
			if err != nil {
				t.Fatal(err)
			}
			return commit
		}}
	})
}

func storeWithProjects() *memory.Store {
	return memory.NewStore(memory.NewProjects(func(p project.Project) ([]byte, error) {
		return fmt.Append(nil, p.ID, p.Version), nil
	}).In)
}

// saveUpTo saves a project until it has the version of want.
func saveUpTo(ctx context.Context, tx ports.SaveTx, want project.Placement) (err error) {
	p := project.Project{
		ID: want.ID, RegionName: want.RegionName, CityName: want.CityName,
		References: handbook.References{RegionID: want.RegionID, CityID: want.CityID},
	}
	for p.Version < want.Version && err == nil {
		p, _, err = tx.PutProject(ctx, p)
	}
	return err
}

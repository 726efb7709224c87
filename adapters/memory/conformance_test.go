package memory_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/google/uuid"
	"go.uber.org/goleak"

	"github.com/pin-chessboard/pinsync/adapters/memory"
	"github.com/pin-chessboard/pinsync/domain/dimension"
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
	porttest.ProjectStore(t, func(t *testing.T) porttest.ProjectFixture {
		store := storeWithProjects()
		return porttest.ProjectFixture{Store: store, Put: func(p project.Placement) error {
			return store.Atomically(t.Context(), func(ctx context.Context, tx ports.Tx) error {
				return saveUpTo(ctx, tx.Projects().(ports.ProjectRepository), p) //nolint:forcetypeassert // As Projects.In promises.
			})
		}}
	})
}

func TestDimensionStore(t *testing.T) {
	porttest.DimensionStore(t, func(*testing.T) ports.DimensionStore[dimension.Developer] {
		return memory.NewDimension[dimension.Developer]()
	})
}

func TestBroker(t *testing.T) {
	porttest.Broker(t, func(*testing.T) porttest.BrokerFixture {
		broker := memory.NewBroker()
		return porttest.BrokerFixture{Broker: broker, NewTopic: func(partitions int) string {
			name := uuid.NewString()
			broker.CreateTopic(name, partitions)
			return name
		}}
	})
}

func storeWithProjects() *memory.Store {
	return memory.NewStore(memory.NewProjects(func(p project.Project) ([]byte, error) {
		return fmt.Append(nil, p.ID, p.Version), nil
	}).In)
}

// saveUpTo saves a project until it has the version of want.
func saveUpTo(ctx context.Context, repository ports.ProjectRepository, want project.Placement) (err error) {
	p := project.Project{
		ID: want.ID, RegionName: want.RegionName, CityName: want.CityName,
		References: handbook.References{RegionID: want.RegionID, CityID: want.CityID},
	}
	for p.Version < want.Version && err == nil {
		p, _, err = repository.Save(ctx, p)
	}
	return err
}

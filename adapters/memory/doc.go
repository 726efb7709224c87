// Package memory implements the ports in memory, so that a host can test its
// use of pinsync with no broker and no database. Each type passes the same
// porttest suites as the real adapter, is safe for concurrent use, and starts no
// goroutine.
//
//	broker := memory.NewBroker()
//	broker.CreateTopic("pin.handbook.cities.v1", 3)
//	store := memory.NewStore(memory.NewProjects(encode).In)
//	developers := memory.NewDimension[dimension.Developer]()
//
// A test can also stage what a real server does on its own: see [Broker.Expire],
// [Broker.BeginTransaction], [Store.Refuse], [Store.Hold], [Dimension.Refuse] and each store's Break.
package memory

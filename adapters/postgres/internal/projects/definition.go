package projects

import (
	"encoding/json"
	"maps"
	"reflect"
	"runtime"
	"strings"

	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/domain/project"
)

// Contents is what a project store is made of.
type Contents struct {
	// HasStore is false for a replica without projects.
	HasStore bool
	// Tables are those of ours beneath the store.
	Tables []Table
}

// Definition returns what the project store adds to the definition of the replica in a schema.
func (c Contents) Definition(replicaSchema string) definition.Definition {
	switch {
	case !c.HasStore:
		return definition.Definition{definition.ProjectsKey: definition.None}
	case len(c.Tables) == 1:
		return c.Tables[0].definition(replicaSchema)
	default:
		return definition.Definition{definition.ProjectsKey: definition.GoCode}
	}
}

// stockEncoder is known by its name, since one adapter does not import another.
const stockEncoder = "github.com/pin-chessboard/pinsync/adapters/jsoncodec.EncodeProject"

func (t *BuiltIn) definition(replicaSchema string) definition.Definition {
	encoder := runtime.FuncForPC(reflect.ValueOf(t.encode).Pointer()).Name()
	if encoder != stockEncoder || t.schema != replicaSchema {
		return definition.Definition{definition.ProjectsKey: definition.GoCode}
	}
	return definition.Definition{definition.ProjectsKey: definition.BuiltIn}
}

func (t *Mapped) definition(replicaSchema string) definition.Definition {
	const prefix = definition.ProjectsKey + "."
	keys := definition.Definition{prefix + "table": t.name, prefix + "snapshots": t.snapshots}
	if t.schema != replicaSchema {
		keys[prefix+"schema"] = t.schema
	}
	for _, r := range t.columns.roles() {
		keys[prefix+"columns."+r.key] = r.column
	}
	if len(t.publish) > 0 {
		list, _ := json.Marshal(t.publish)    //nolint:errchkjson // Strings cannot fail.
		keys[prefix+"publish"] = string(list) // in their order, which is the payload's
	}
	switch {
	case isUUID(t.actor):
		keys[prefix+"actor"] = strings.ToLower(t.actor)
	case t.actor != project.SystemActor:
		keys[prefix+"actor"] = t.actor
	}
	maps.DeleteFunc(keys, func(_, value string) bool { return value == "" })
	return keys
}

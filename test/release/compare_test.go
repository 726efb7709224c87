package release

import (
	"go/types"
	"slices"
	"strings"

	"golang.org/x/exp/apidiff"
)

// api is the library's packages, internal ones included.
type api []*types.Package

func ours(path string) bool { return strings.HasPrefix(path, module+"/") }

func public(object types.Object) bool {
	return object.Exported() && !slices.Contains(strings.Split(object.Pkg().Path(), "/"), "internal")
}

// breaks returns the incompatible changes. It uses up both arguments.
func breaks(released, current api) (messages []string) {
	for _, change := range apidiff.Changes(released.merge(), current.merge()).Changes {
		if !change.Compatible {
			messages = append(messages, change.Message)
		}
	}
	return messages
}

// merge moves every declaration into one package. apidiff knows a type of another
// package by its name alone, so it could not judge one that moved behind an alias.
func (a api) merge() *types.Package {
	merged := types.NewPackage("", "")
	for _, p := range a {
		for _, name := range p.Scope().Names() {
			object := p.Scope().Lookup(name)
			// The first letter tells apidiff whether a host can name it.
			prefix := "pinsync"
			if public(object) {
				prefix = "Pinsync"
			}
			name = prefix + strings.TrimPrefix(p.Path(), module) + "." + name
			switch o := object.(type) {
			case *types.TypeName:
				*o = *types.NewTypeName(o.Pos(), merged, name, o.Type()) // in place, since its uses point to it
			case *types.Const:
				object = types.NewConst(o.Pos(), merged, name, o.Type(), o.Val())
			case *types.Var:
				object = types.NewVar(o.Pos(), merged, name, o.Type())
			case *types.Func:
				object = types.NewFunc(o.Pos(), merged, name, o.Signature())
			}
			merged.Scope().Insert(object)
		}
	}
	return merged
}

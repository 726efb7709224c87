package layout

import "testing"

func TestGoFilesLiveInTheSixFolders(t *testing.T) {
	for _, name := range goFiles(t) {
		if !within(name, "domain", "ports", "adapters", "app", "cmd", "test") {
			t.Errorf("%s is outside them", name)
		}
	}
}

func TestEveryPackageHasADocComment(t *testing.T) {
	for _, p := range list(t, "./...") {
		if p.Doc == "" {
			t.Errorf("%s has none", p.ImportPath)
		}
	}
}

package release

import (
	"fmt"
	"go/constant"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/txtar"
)

// declare writes as Go source what a host can reach: the public declarations and
// the types that they mention.
func declare(a api) *txtar.Archive {
	var queue []types.Object
	byName := map[string]types.Object{}
	for _, p := range a {
		for _, name := range p.Scope().Names() {
			object := p.Scope().Lookup(name)
			byName[p.Path()+"."+name] = object
			if public(object) {
				queue = append(queue, object)
			}
		}
	}
	files := map[string]*file{}
	for ; len(queue) > 0; queue = queue[1:] {
		object := queue[0]
		path := object.Pkg().Path()
		if files[path] == nil {
			files[path] = &file{pkg: object.Pkg(), imports: map[string]bool{}, declarations: map[string]string{}}
		}
		if f := files[path]; f.declarations[object.Name()] == "" {
			f.declarations[object.Name()] = compilersName.ReplaceAllString(declaration(object, f.qualify), "_")
			for _, name := range qualifiedName.FindAllString(declaration(object, (*types.Package).Path), -1) {
				if mentioned := byName[name]; mentioned != nil {
					queue = append(queue, mentioned)
				}
			}
		}
	}
	archive := new(txtar.Archive)
	for _, path := range slices.Sorted(maps.Keys(files)) {
		archive.Files = append(archive.Files, txtar.File{Name: strings.TrimPrefix(path, module+"/"), Data: files[path].text()})
	}
	return archive
}

var (
	qualifiedName = regexp.MustCompile(regexp.QuoteMeta(module) + `[\w/]+\.\w+`)
	// compilersName is given to the results of a function that ranges over an iterator.
	compilersName = regexp.MustCompile(`#rv\d+`)
)

// file is the declarations of one package.
type file struct {
	pkg          *types.Package
	imports      map[string]bool
	declarations map[string]string
}

func (f *file) qualify(p *types.Package) string {
	if p == f.pkg {
		return ""
	}
	f.imports[p.Path()] = true
	return p.Name()
}

func (f *file) text() []byte {
	text := fmt.Appendf(nil, "package %s\n\n", f.pkg.Name())
	for _, path := range slices.Sorted(maps.Keys(f.imports)) {
		text = fmt.Appendf(text, "import %q\n", path)
	}
	for _, name := range slices.Sorted(maps.Keys(f.declarations)) {
		text = fmt.Appendf(text, "\n%s\n", f.declarations[name])
	}
	return append(text, '\n')
}

func declaration(object types.Object, q types.Qualifier) string {
	switch o := object.(type) {
	case *types.Const:
		value := o.Val().ExactString()
		if o.Val().Kind() == constant.Float && !strings.Contains(value, ".") {
			value += ".0" // it is an integer or a fraction
		}
		if basic, ok := o.Type().(*types.Basic); ok && basic.Info()&types.IsUntyped != 0 {
			return "const " + o.Name() + " = " + value
		}
		return "const " + o.Name() + " " + types.TypeString(o.Type(), q) + " = " + value
	case *types.Func:
		return types.ObjectString(o, q) + " {}"
	case *types.TypeName:
		if named, ok := o.Type().(*types.Named); ok && !o.IsAlias() {
			return "type " + types.TypeString(named, q) + " " + underlying(named, q) + methods(named, q)
		}
	}
	return types.ObjectString(object, q)
}

func underlying(named *types.Named, q types.Qualifier) string {
	fields, ok := named.Underlying().(*types.Struct)
	if !ok {
		return types.TypeString(named.Underlying(), q)
	}
	text := "struct {\n"
	for field := range fields.Fields() {
		switch {
		case field.Embedded():
			text += "\t" + types.TypeString(field.Type(), q) + "\n"
		case field.Exported():
			text += "\t" + field.Name() + " " + types.TypeString(field.Type(), q) + "\n"
		}
	}
	if !types.Comparable(named) {
		text += "\t_ func() // not comparable\n"
	}
	return text + "}"
}

func methods(named *types.Named, q types.Qualifier) (text string) {
	for method := range named.Methods() {
		if signature := method.Signature(); method.Exported() {
			text += fmt.Sprintf("\nfunc (%s) %s%s {}", types.TypeString(signature.Recv().Type(), q),
				method.Name(), strings.TrimPrefix(types.TypeString(signature, q), "func"))
		}
	}
	return text
}

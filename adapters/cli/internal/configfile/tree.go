package configfile

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-yaml/ast"
)

// maxKeys bounds what aliases expand to.
const maxKeys = 10_000

// builder turns YAML's syntax into nodes, with aliases and merges expanded.
type builder struct {
	anchors map[string]*node
	keys    int
}

func (b *builder) fill(n *node, value ast.Node) error {
	switch v := value.(type) {
	case nil, *ast.NullNode:
		return nil
	case *ast.AnchorNode:
		err := b.fill(n, v.Value)
		b.anchors[v.Name.GetToken().Value] = n // after filling it, so that an anchor cannot contain itself
		return err
	case *ast.AliasNode:
		name := v.Value.GetToken().Value
		if b.anchors[name] == nil {
			return n.errorf("no anchor &%.40s comes before this alias", name)
		}
		return b.copy(n, b.anchors[name])
	case *ast.TagNode:
		if tag := v.Start.Value; tag != "!!str" && tag != "!!int" && tag != "!!map" {
			return n.errorf("the tag %.40s means nothing here", tag)
		}
		return b.fill(n, v.Value)
	case *ast.MappingNode:
		return b.fillKeys(n, v.Values...)
	case *ast.MappingValueNode:
		return b.fillKeys(n, v)
	case *ast.LiteralNode:
		return n.setText(strings.TrimSpace(v.Value.Value))
	case *ast.MappingKeyNode:
		return b.fill(n, v.Value)
	case ast.ScalarNode:
		return n.setText(v.GetToken().Value)
	case *ast.SequenceNode:
		if n.key == "publish" {
			return b.fillList(n, v.Values)
		}
	}
	return n.errorf("it takes no list; write `key: value`, with no - or [ ]")
}

func (b *builder) fillList(n *node, values []ast.Node) error {
	n.shape = list
	for i, value := range values {
		item := &node{parent: n, key: strconv.Itoa(i + 1), line: n.line}
		n.children = append(n.children, item)
		if err := b.fill(item, value); err != nil {
			return err
		}
	}
	return nil
}

func (n *node) setText(text string) error {
	if n.shape, n.text = scalar, text; strings.ContainsRune(text, utf8.RuneError) {
		return n.errorf("this is not UTF-8; save the file as UTF-8")
	}
	return nil
}

func (b *builder) fillKeys(n *node, entries ...*ast.MappingValueNode) error {
	n.shape = mapping
	var merged []*node
	for _, entry := range entries {
		line := entry.Key.GetToken().Position.Line
		if entry.Key.IsMergeKey() {
			sources, err := b.mergeSources(&node{parent: n, key: "<<", line: line}, entry.Value)
			if err != nil {
				return err
			}
			merged = append(merged, sources...)
			continue
		}
		name := &node{parent: n.parent, key: n.key, line: line}
		if err := b.fill(name, entry.Key); err != nil {
			return err
		}
		child := &node{parent: n, key: name.text, line: line}
		if first := n.at(child.key); first != nil {
			return child.errorf("this key is on line %d already", first.line)
		}
		n.children = append(n.children, child)
		if err := b.fill(child, entry.Value); err != nil {
			return err
		}
	}
	for _, from := range merged {
		if n.at(from.key) == nil {
			if err := b.add(n, from); err != nil {
				return err
			}
		}
	}
	return nil
}

// mergeSources returns the keys that << brings in, those that win first.
func (b *builder) mergeSources(at *node, value ast.Node) (keys []*node, _ error) {
	values := []ast.Node{value}
	if list, ok := value.(*ast.SequenceNode); ok {
		values = list.Values
	}
	for _, v := range values {
		source := new(*at)
		if err := b.fill(source, v); err != nil {
			return nil, err
		}
		if source.shape != mapping {
			return nil, at.errorf("it takes an alias of keys")
		}
		keys = slices.Concat(keys, source.children)
	}
	return keys, nil
}

func (b *builder) copy(to, from *node) error {
	to.shape, to.text = from.shape, from.text
	for _, child := range from.children {
		if err := b.add(to, child); err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) add(parent, from *node) error {
	if b.keys++; b.keys > maxKeys {
		return parent.errorf("the file's aliases expand to more than %d keys", maxKeys)
	}
	child := &node{parent: parent, key: from.key, line: from.line}
	parent.children = append(parent.children, child)
	return b.copy(child, from)
}

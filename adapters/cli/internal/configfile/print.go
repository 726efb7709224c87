package configfile

import (
	"regexp"
	"strconv"
	"strings"
)

// Text needs no quotes if it matches plain, unless it is one of YAML's reserved words.
var (
	plain    = regexp.MustCompile(`^[$A-Za-z0-9][A-Za-z0-9_./-]*$`)
	reserved = regexp.MustCompile(`(?i)^(null|true|false|yes|no|on|off)$`)
)

// quoted also escapes control characters. Go's escapes are valid in YAML too.
func quoted(text string) string {
	if plain.MatchString(text) && !reserved.MatchString(text) {
		return text
	}
	return strconv.Quote(text)
}

// print writes the keys of n as YAML.
func (n *node) print(out *strings.Builder, indent string) {
	for _, child := range n.children {
		out.WriteString(indent + quoted(child.key) + ":")
		if child.shape == scalar {
			out.WriteString(" " + quoted(child.text))
		} else if child.shape == mapping && len(child.children) == 0 {
			out.WriteString(" {}")
		}
		out.WriteString("\n")
		child.print(out, indent+"  ")
	}
}

// make returns the node that keys lead to, and adds what is missing on the way.
func (n *node) make(keys ...string) *node {
	for _, key := range keys {
		child := n.at(key)
		if child == nil {
			child = &node{parent: n, key: key}
			n.shape, n.children = mapping, append(n.children, child)
		}
		n = child
	}
	return n
}

func (n *node) set(text string) { n.shape, n.text = scalar, text }

// assign gives n a copy of the value of from, which may be nil.
func (n *node) assign(from *node) {
	if from == nil {
		return
	}
	n.shape, n.text, n.children = from.shape, from.text, nil
	for _, child := range from.children {
		n.make(child.key).assign(child)
	}
}

package configfile

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
)

// node is a key with its value: text, more keys, or nothing. Every scalar is text as
// it was typed, so that no, 1.10 and 007 stay what they are.
type node struct {
	parent *node
	key    string
	line   int

	shape    shape
	text     string
	children []*node
}

type shape int

const (
	nothing shape = iota
	scalar
	mapping
	list
)

// mistake is an error with a line.
type mistake struct {
	line   int
	reason string
}

func (m *mistake) Error() string { return fmt.Sprintf("%d: %s", m.line, m.reason) }

func (n *node) errorf(format string, args ...any) error {
	return &mistake{n.line, strings.TrimPrefix(n.path()+": ", ": ") + fmt.Sprintf(format, args...)}
}

// locate gives a *jsoncodec.SettingError the line of its key, which is relative to n.
func (n *node) locate(err error) error {
	bad, ok := errors.AsType[*jsoncodec.SettingError](err)
	if !ok || n.at(bad.Key...) == nil {
		return err
	}
	return n.at(bad.Key...).errorf("%s", bad.Reason)
}

func (n *node) path() string {
	if n.parent == nil {
		return ""
	}
	return strings.TrimPrefix(fmt.Sprintf("%s.%.60s", n.parent.path(), n.key), ".")
}

// at returns the node that keys lead to, or nil. It may be called on nil.
func (n *node) at(keys ...string) *node {
	if n == nil || len(keys) == 0 {
		return n
	}
	i := slices.IndexFunc(n.children, func(child *node) bool { return child.key == keys[0] })
	if i < 0 {
		return nil
	}
	return n.children[i].at(keys[1:]...)
}

func (n *node) given() bool { return n != nil && n.shape != nothing }

// each reads keys that the user chooses.
func (n *node) each(read func(*node) error) error {
	if n.shape == list {
		return n.errorf("it takes no list; write `key: value`, with no - or [ ]")
	}
	if n.shape == scalar {
		return n.errorf("it takes keys, as in `key: value`, not %.40q", n.text)
	}
	for _, child := range n.children {
		if err := read(child); err != nil {
			return err
		}
	}
	return nil
}

// key is a fixed key, and what reads its value.
type key struct {
	name string
	read func(*node) error
}

// keys reads fixed keys. A section may be empty, but a key that takes a value needs one.
func (n *node) keys(known ...key) error {
	return n.each(func(child *node) error {
		var names []string
		for _, k := range known {
			if k.name == child.key {
				return k.read(child)
			}
			names = append(names, k.name)
		}
		return child.errorf("unknown key; the keys here are %s", strings.Join(names, ", "))
	})
}

func (n *node) value() (string, error) {
	if n.shape != scalar {
		return "", n.errorf("it takes one value")
	}
	return n.text, nil
}

func textInto[T ~string](to *T) func(*node) error {
	return func(n *node) error {
		text, err := n.value()
		*to = T(text)
		return err
	}
}

func textsInto(to *map[string]string) func(*node) error {
	return func(n *node) error {
		*to = map[string]string{}
		return n.each(func(child *node) (err error) {
			(*to)[child.key], err = child.value()
			return err
		})
	}
}

func listInto(to *[]string) func(*node) error {
	return func(n *node) error {
		if n.shape != list {
			return n.errorf("it takes a list, as in [a, b]")
		}
		for _, item := range n.children {
			text, err := item.value()
			if err != nil {
				return err
			}
			*to = append(*to, text)
		}
		return nil
	}
}

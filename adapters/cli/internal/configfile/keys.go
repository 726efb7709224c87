package configfile

import (
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // time_zone must work in an image with no zone files

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/domain/handbook"
)

func (f *File) read() error {
	return f.root.keys(
		key{"format", f.readFormat},
		key{"handbook", f.readHandbook},
		key{"dimensions", func(n *node) error { return n.each(f.readDimension) }},
		key{"outbox", func(n *node) error { return n.keys(key{"format", f.readEnvelope}) }},
	)
}

func (f *File) readHandbook(n *node) error {
	byKind := func(into func(*jsoncodec.Mapping) func(*node) error) func(*node) error {
		var kinds []key
		for _, kind := range handbook.Kinds() {
			kinds = append(kinds, key{kind.String(), func(n *node) error {
				m := f.Handbook[kind]
				err := into(&m)(n)
				f.Handbook[kind] = m
				return err
			}})
		}
		return func(n *node) error { return n.keys(kinds...) }
	}
	return n.keys(key{"format", f.readFormat}, key{"fields", byKind(fieldsInto)}, key{"enums", byKind(enumsInto)}, key{"projects", f.readProjects})
}

func (f *File) readDimension(n *node) error {
	var m jsoncodec.Mapping
	var names Names
	err := n.keys(
		key{"table", nameInto(&names.Table, "_-")}, key{"topic", nameInto(&names.Topic, "._-")},
		key{"group", textInto(&names.Group)}, key{"dlq_topic", nameInto(&names.DLQTopic, "._-")},
		key{"format", f.readFormat}, key{"fields", fieldsInto(&m)}, key{"enums", enumsInto(&m)},
	)
	f.Dimensions[n.key], f.Names[n.key] = m, names
	return err
}

func (f *File) readFormat(n *node) error {
	var format jsoncodec.Format
	err := n.keys(
		key{"framing", textInto(&format.Framing)}, key{"payload", textInto(&format.Payload)}, key{"metadata", textsInto(&format.Metadata)},
		key{"time_layout", textInto(&format.TimeLayout)}, key{"time_zone", zoneInto(&format.TimeZone)},
	)
	if err != nil {
		return err
	}
	f.formats[n] = format
	_, err = jsoncodec.NewHandbookCodec(format, nil) // any codec checks a format
	return n.locate(err)
}

func (f *File) readEnvelope(n *node) error {
	if err := f.readFormat(n); err != nil || !n.given() {
		return err
	}
	envelope, err := jsoncodec.NewEnvelope(f.formats[n])
	f.Envelope = envelope
	return n.locate(err)
}

// nameInto accepts ASCII letters, digits and the characters in marks.
func nameInto(to *string, marks string) func(*node) error {
	const alphanumerics = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	return func(n *node) (err error) {
		if *to, err = n.value(); err == nil && (*to == "" || strings.Trim(*to, alphanumerics+marks) != "") {
			return n.errorf("%.60q must consist of ASCII letters, digits and %s", *to, strings.Join(strings.Split(marks, ""), " "))
		}
		return err
	}
}

func zoneInto(to **time.Location) func(*node) error {
	return func(n *node) error {
		name, err := n.value()
		if err != nil {
			return err
		}
		// Local would let two instances read one event differently.
		if *to, err = time.LoadLocation(name); err != nil || name == "Local" {
			return n.errorf("%.40q is not an IANA time zone, such as Europe/Moscow or UTC", name)
		}
		return nil
	}
}

func fieldsInto(m *jsoncodec.Mapping) func(*node) error { return textsInto(&m.Fields) }

func enumsInto(m *jsoncodec.Mapping) func(*node) error {
	return func(n *node) error {
		m.Enums = map[string]map[int64]string{}
		return n.each(func(field *node) error {
			names := map[int64]string{}
			m.Enums[field.key] = names
			return field.each(func(entry *node) error {
				number, err := strconv.ParseInt(entry.key, 10, 64)
				if err != nil {
					return entry.errorf("the number comes first, as in `1: Published`")
				}
				if _, twice := names[number]; twice {
					return entry.errorf("%d has a name already", number)
				}
				names[number], err = entry.value()
				return err
			})
		})
	}
}

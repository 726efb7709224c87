package configfile

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // time_zone must work in an image with no zone files

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/domain/definition"
)

// Document is what a config file says. Its fields are the file's keys, for reading and
// for printing.
type Document struct {
	Format     *Format              `yaml:"format,omitzero"`
	Handbook   Handbook             `yaml:"handbook,omitzero"`
	Dimensions map[string]Dimension `yaml:"dimensions,omitzero"`
	Outbox     Outbox               `yaml:"outbox,omitzero"`
}

// Format is a jsoncodec.Format as it is written. A stream whose own is nil has the shared one.
type Format struct {
	Framing    string            `yaml:"framing,omitzero"`
	Payload    string            `yaml:"payload,omitzero"`
	Metadata   map[string]string `yaml:"metadata,omitzero"`
	TimeLayout string            `yaml:"time_layout,omitzero"`
	TimeZone   string            `yaml:"time_zone,omitzero"`
}

// Handbook is the handbook's section. Fields and Enums go by kind, and then by field.
type Handbook struct {
	Group    string                       `yaml:"group,omitzero"`
	Topics   Topics                       `yaml:"topics,omitzero"`
	DLQTopic string                       `yaml:"dlq_topic,omitzero"`
	Format   *Format                      `yaml:"format,omitzero"`
	Fields   map[string]map[string]string `yaml:"fields,omitzero"`
	Enums    map[string]map[string]Enum   `yaml:"enums,omitzero"`
	// Projects is nil if the file leaves the project table to the program.
	Projects *Projects `yaml:"projects,omitzero"`
}

// Topics are the handbook's, by kind. An empty name has its default.
type Topics struct {
	Country  string `yaml:"country,omitzero"`
	Region   string `yaml:"region,omitzero"`
	City     string `yaml:"city,omitzero"`
	Currency string `yaml:"currency,omitzero"`
}

// Dimension is a dimension's section. An empty name has its default.
type Dimension struct {
	Table    string            `yaml:"table,omitzero"`
	Columns  Roles             `yaml:"columns,omitzero"`
	Topic    string            `yaml:"topic,omitzero"`
	Group    string            `yaml:"group,omitzero"`
	DLQTopic string            `yaml:"dlq_topic,omitzero"`
	Format   *Format           `yaml:"format,omitzero"`
	Fields   map[string]string `yaml:"fields,omitzero"`
	Enums    map[string]Enum   `yaml:"enums,omitzero"`
}

// Roles converts to dimension.Roles.
type Roles struct {
	ID      string `yaml:"id,omitzero"`
	Version string `yaml:"version,omitzero"`
	Time    string `yaml:"time,omitzero"`
}

// Outbox is the outbox's section.
type Outbox struct {
	Topic  string  `yaml:"topic,omitzero"`
	Format *Format `yaml:"format,omitzero"`
}

// Enum gives the name of each number. The numbers stay as written, so that 1 beside 01
// can be refused.
type Enum map[string]string

// Projects is handbook.projects. The part that knows PostgreSQL checks its values.
type Projects struct {
	// None asks for a replica alone. It is written `projects: none`.
	None bool `yaml:"-"`
	// BuiltIn asks for pinsync's own table. It is written `projects: built-in`.
	BuiltIn   bool           `yaml:"-"`
	Schema    string         `yaml:"schema,omitzero"`
	Table     string         `yaml:"table,omitzero"`
	Columns   ProjectColumns `yaml:"columns,omitzero"`
	Publish   []string       `yaml:"publish,omitzero"`
	Snapshots string         `yaml:"snapshots,omitzero"`
	Actor     string         `yaml:"actor,omitzero"`
}

// ProjectColumns converts to postgres.ProjectColumns, whose package this one must not link.
type ProjectColumns struct {
	ID         string `yaml:"id,omitzero"`
	Version    string `yaml:"version,omitzero"`
	RegionID   string `yaml:"region_id,omitzero"`
	RegionName string `yaml:"region_name,omitzero"`
	CityID     string `yaml:"city_id,omitzero"`
	CityName   string `yaml:"city_name,omitzero"`
	UpdatedAt  string `yaml:"updated_at,omitzero"`
	UpdatedBy  string `yaml:"updated_by,omitzero"`
	Deleted    string `yaml:"deleted,omitzero"`
}

const (
	noProjects      = "none"
	builtInProjects = "built-in"
)

// projectKeys is Projects without its methods, which would call themselves.
type projectKeys Projects

// UnmarshalYAML implements yaml.InterfaceUnmarshaler.
func (p *Projects) UnmarshalYAML(decode func(any) error) error {
	var word string
	if err := decode(&word); err == nil {
		p.None = word == noProjects
		p.BuiltIn = word == builtInProjects || word == definition.BuiltIn // as a difference is printed
	}
	if p.None || p.BuiltIn {
		return nil
	}
	return decode((*projectKeys)(p))
}

// MarshalYAML implements yaml.InterfaceMarshaler.
func (p Projects) MarshalYAML() (any, error) {
	switch {
	case p.None:
		return noProjects, nil
	case p.BuiltIn:
		return builtInProjects, nil
	default:
		return projectKeys(p), nil
	}
}

// MarshalYAML implements yaml.InterfaceMarshaler, so that the numbers get no quotes.
func (e Enum) MarshalYAML() (any, error) { return e.byNumber() }

var plainWord = regexp.MustCompile(`^[$\pL\pN][\pL\pN_./-]*$`)

// Marshal returns the document as a config file.
func (d Document) Marshal() (string, error) {
	root, err := yaml.ValueToNode(d)
	if err != nil {
		return "", err
	}
	// The encoder leaves control characters bare, and text here may come from events.
	for _, node := range ast.Filter(ast.StringType, root) {
		text := node.GetToken()
		if !strings.HasPrefix(text.Value, `"`) && !plainWord.MatchString(text.Value) {
			text.Type = token.DoubleQuoteType
		}
	}
	return root.String() + "\n", nil
}

// isEmpty reports whether f, which may be nil, sets nothing.
func (f *Format) isEmpty() bool {
	return f == nil || f.Framing == "" && f.Payload == "" && len(f.Metadata) == 0 && f.TimeLayout == "" && f.TimeZone == ""
}

// parse returns the codec's form of f, which may be nil. Its error is a *jsoncodec.SettingError.
func (f *Format) parse() (jsoncodec.Format, error) {
	if f == nil {
		return jsoncodec.Format{}, nil
	}
	format := jsoncodec.Format{Framing: jsoncodec.Framing(f.Framing), Payload: f.Payload, Metadata: f.Metadata, TimeLayout: f.TimeLayout}
	if f.TimeZone != "" {
		zone, err := time.LoadLocation(f.TimeZone)
		// Local would let two instances read one event differently.
		if err != nil || f.TimeZone == "Local" {
			return format, badKey(Key{"time_zone"}, "%.40q is not an IANA time zone, such as Europe/Moscow or UTC", f.TimeZone)
		}
		format.TimeZone = zone
	}
	_, err := jsoncodec.NewHandbookCodec(format, nil) // any codec checks a format
	return format, err
}

// byNumber returns the codec's form of e. Its error is a *jsoncodec.SettingError.
func (e Enum) byNumber() (map[int64]string, error) {
	names := make(map[int64]string, len(e))
	for _, written := range sortedKeys(e) {
		number, err := strconv.ParseInt(written, 10, 64)
		if err != nil {
			return nil, badKey(Key{written}, "the number comes first, as in `1: Published`")
		}
		if _, twice := names[number]; twice {
			return nil, badKey(Key{written}, "%d has a name already", number)
		}
		names[number] = e[written]
	}
	return names, nil
}

func badKey(key Key, format string, args ...any) error {
	return &jsoncodec.SettingError{Key: key, Reason: fmt.Sprintf(format, args...)}
}

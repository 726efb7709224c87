package jsoncodec

import (
	"maps"
	"slices"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/internal/declared"
	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/internal/decode"
	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/internal/jsonpath"
	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

var statuses = dimension.Statuses()

// ReadDeveloper is the RowReader of developer-upserted. It reads no added column.
func ReadDeveloper(o *Object, meta event.Metadata) dimension.Developer {
	return dimension.Developer{
		ID:            o.GUID("Id"),
		Name:          o.Text("Name"),
		LegalName:     o.OptionalText("LegalName"),
		Status:        dimension.Status(o.Enum("Status", statuses...)),
		LogoFileID:    o.OptionalGUID("LogoFileId"),
		SourceVersion: o.Int("Version"),
		UpsertedAt:    meta.Time,
	}
}

// DeveloperCodec reads developer-upserted in one format. It is safe for concurrent use.
type DeveloperCodec struct {
	// DimensionCodec reads no added column. Its Definition is the binary's, with no Go code in it.
	*DimensionCodec[dimension.Developer]
	format Format
}

// NewDeveloperCodec returns the codec of a format. The mapping may also name columns that were
// added to the table. Its error is a *SettingError.
func NewDeveloperCodec(format Format, mapping Mapping) (*DeveloperCodec, error) {
	mapping.Fields = byFieldNames(mapping.Fields)
	reader, err := decode.NewReader(format, mapping, withMappedColumns(mapping))
	if err != nil {
		return nil, err
	}
	d := definition.Merge(reader.FormatDefinition(), reader.MappingDefinition(jsonpath.Fold, never))
	d[definition.DecoderKey] = developerDecoder
	return &DeveloperCodec{&DimensionCodec[dimension.Developer]{reader: reader, read: ReadDeveloper, definition: d}, format}, nil
}

// byFieldNames lets a mapping call the key and the version by their columns' names.
func byFieldNames(fields map[string]string) map[string]string {
	fields = maps.Clone(fields)
	for column, field := range map[string]string{"DeveloperId": "Id", "SourceVersion": "Version"} {
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			if _, taken := fields[field]; !taken && jsonpath.Equal(name, column) {
				fields[field] = fields[name]
				delete(fields, name)
			}
		}
	}
	return fields
}

// withMappedColumns asks for a developer's fields, and takes any other that mapping names for a column of text.
func withMappedColumns(mapping Mapping) func(*decode.Object) {
	own := []string{"Id", "Name", "LegalName", "Status", "LogoFileId", "Version"}
	names := slices.AppendSeq(slices.Sorted(maps.Keys(mapping.Fields)), maps.Keys(mapping.Enums))
	return func(o *decode.Object) {
		ReadDeveloper((*Object)(o), event.Metadata{})
		for _, name := range names {
			if !slices.ContainsFunc(own, func(field string) bool { return jsonpath.Equal(field, name) }) {
				o.NoteText(name)
				o.Field(name)
			}
		}
	}
}

// Codec returns the codec that also reads the columns that were added to a table, as [Declared]
// would. A nil schema stands for a table that is not known. Its error is a *SettingError.
func (c *DeveloperCodec) Codec(schema *dimension.Schema) (*DimensionCodec[dimension.Developer], error) {
	if schema == nil {
		return c.DimensionCodec, nil
	}
	records, err := declared.NewReader(schema, c.format, c.reader.Mapping)
	if err != nil {
		return nil, err
	}
	// Even with no added column a row names its schema, so that the store notices the first one.
	none := &dimension.Record{Schema: schema}
	read := func(o *Object, meta event.Metadata) dimension.Developer {
		d := ReadDeveloper(o, meta)
		d.Added = none
		if len(schema.Columns) > 0 {
			d.Added = new(records.Read(o.core(), meta.Time))
		}
		return d
	}
	reader, err := decode.NewReader(c.format, c.reader.Mapping, fieldsOf(read))
	if err != nil {
		return nil, err
	}
	return &DimensionCodec[dimension.Developer]{reader: reader, read: read, definition: c.definition}, nil
}

// Decoder is the ports.TableDecoder that app.NewDeveloperIngest takes.
func (c *DeveloperCodec) Decoder(schema *dimension.Schema) (ports.DimensionDecoder[dimension.Developer], error) {
	return decoderOf(c.Codec(schema))
}

var defaultDevelopers, _ = NewDeveloperCodec(Format{}, Mapping{}) // The zero Format is valid.

// DecodeDeveloper is the ports.DimensionDecoder of developer-upserted in the default format. It
// reads no added column.
func DecodeDeveloper(m event.Message) (dimension.Developer, event.Metadata, error) {
	return defaultDevelopers.Decode(m)
}

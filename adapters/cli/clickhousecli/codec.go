package clickhousecli

import (
	"github.com/pin-chessboard/pinsync/adapters/cli/internal/configfile"
	"github.com/pin-chessboard/pinsync/adapters/cli/internal/part"
	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/app"
)

// withDecoder returns d with the decoder that the file describes, unless the host has its own.
func (d definition[R]) withDecoder(file *configfile.File) (_ definition[R], err error) {
	section := configfile.DimensionKey(d.Name)
	if d.Decode != nil {
		return d, file.RefuseCodecKeys(section)
	}
	if d.codec, err = jsoncodec.NewDimensionCodec(d.Read, file.FormatOf(section), file.DimensionMappings[d.Name]); err != nil {
		return d, file.Locate(section, err)
	}
	d.Decode = d.codec.Decode
	return d, nil
}

func (d definition[R]) describe(sample app.TopicInspection) (part.Description, error) {
	var found part.Description
	if d.codec != nil {
		found.Inspection = d.codec.Inspect(d.Name, sample.Messages)
	}
	if sample.Sound == nil {
		return found, nil
	}
	row, _, err := d.Decode(*sample.Sound)
	if err != nil {
		return found, err
	}
	entry, err := d.stored(row)
	found.Stored = entry.JSON
	return found, err
}

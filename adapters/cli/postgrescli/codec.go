package postgrescli

import (
	"github.com/pin-chessboard/pinsync/adapters/cli/internal/configfile"
	"github.com/pin-chessboard/pinsync/adapters/cli/internal/part"
	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/handbook"
)

// chooseCodecs takes the outbox's envelope from the file, and the decoder too unless the host has its own.
func (r *replica) chooseCodecs(file *configfile.File) (err error) {
	r.envelope = file.Envelope
	if r.cfg.Decode != nil {
		return file.RefuseCodecKeys(configfile.HandbookKey)
	}
	if r.codec, err = jsoncodec.NewHandbookCodec(file.FormatOf(configfile.HandbookKey), file.HandbookMappings); err != nil {
		return file.Locate(configfile.HandbookKey, err)
	}
	r.cfg.Decode = r.codec.Decode
	return nil
}

func (r *replica) describe(sample app.TopicInspection) (part.Description, error) {
	h := &r.handbook
	kind := map[string]handbook.Kind{
		h.CountriesTopic: handbook.Country, h.RegionsTopic: handbook.Region, h.CitiesTopic: handbook.City, h.CurrenciesTopic: handbook.Currency,
	}[sample.Topic]
	d := part.Description{Kind: kind.String()}
	if r.codec != nil {
		d.Inspection = r.codec.Inspect(kind, sample.Messages)
	}
	if sample.Sound == nil {
		return d, nil
	}
	record, _, err := r.cfg.Decode(kind, *sample.Sound)
	if err != nil {
		return d, err
	}
	record.Kind = kind
	entry, err := recordEntry(record)
	d.Stored = entry.JSON
	return d, err
}

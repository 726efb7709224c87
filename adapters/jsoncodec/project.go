package jsoncodec

import (
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/domain/project"
)

type projectUpserted struct {
	ID          uuid.UUID      `json:"Id"`
	DeveloperID uuid.UUID      `json:"DeveloperId"`
	Name        string         `json:"Name"`
	CountryID   int64          `json:"CountryId"`
	RegionID    int64          `json:"RegionId"`
	RegionName  string         `json:"RegionName"`
	CityID      int64          `json:"CityId"`
	CityName    string         `json:"CityName"`
	CurrencyID  *int64         `json:"CurrencyId"`
	Attributes  jsontext.Value `json:"Attributes"`
	Version     int64          `json:"Version"`
	UpdatedAt   time.Time      `json:"UpdatedAt"`
	UpdatedBy   string         `json:"UpdatedBy"`
}

// EncodeProject is the ports.ProjectEncoder of project-upserted.
func EncodeProject(p project.Project) ([]byte, error) {
	payload := projectUpserted{
		ID: p.ID, DeveloperID: p.DeveloperID, Name: p.Name, CountryID: p.CountryID,
		RegionID: p.RegionID, RegionName: p.RegionName, CityID: p.CityID, CityName: p.CityName,
		Version: p.Version, UpdatedAt: p.UpdatedAt.UTC(), UpdatedBy: p.UpdatedBy,
	}
	if p.CurrencyID != 0 {
		payload.CurrencyID = &p.CurrencyID
	}
	if len(p.Attributes) > 0 {
		payload.Attributes = p.Attributes
	}
	return json.Marshal(&payload)
}

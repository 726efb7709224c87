package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strconv"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
)

const maxBodyBytes = 64 << 10

// API is the service's own routes.
type API struct {
	Storage Storage
	Places  ports.Places
}

func (a *API) mount(mux *http.ServeMux) {
	mux.Handle("GET /projects/{id}", asJSON(a.getProject))
	mux.Handle("PUT /projects/{id}", asJSON(put[Details](a)))
	mux.Handle("PUT /projects/{id}/price", asJSON(put[Pricing](a)))
	mux.Handle("GET /regions/{id}/cities", asJSON(a.listCities))
}

func (a *API) getProject(r *http.Request) (Project, error) {
	id, err := uuid.Parse(r.PathValue("id"))
	if err != nil {
		return Project{}, fmt.Errorf("%w: %w", errInvalid, err)
	}
	return load(r.Context(), a.Storage, id)
}

// put returns the handler of a request whose body is an E.
func put[E Edit](a *API) func(*http.Request) (Project, error) {
	return func(r *http.Request) (Project, error) {
		id, err := uuid.Parse(r.PathValue("id"))
		if err != nil {
			return Project{}, fmt.Errorf("%w: %w", errInvalid, err)
		}
		var edit E
		if err := json.NewDecoder(r.Body).Decode(&edit); err != nil {
			return Project{}, fmt.Errorf("%w: %w", errInvalid, err)
		}
		return save(r.Context(), a.Storage, id, edit)
	}
}

// dropDown is one page of a form's choices. Next is the following page's "after".
type dropDown struct {
	Options []option
	Next    string `json:",omitempty"`
}

type option struct {
	ID   int64 `json:"Id"`
	Name string
}

func (a *API) listCities(r *http.Request) (dropDown, error) {
	region, err := strconv.ParseInt(r.PathValue("id"), 10, 64)
	if err != nil {
		return dropDown{}, fmt.Errorf("%w: %w", errInvalid, err)
	}
	page, err := a.Places.Cities(r.Context(), region, handbook.Search{Prefix: r.FormValue("prefix"), After: r.FormValue("after")})
	if err != nil {
		return dropDown{}, err
	}
	list := dropDown{Options: []option{}, Next: page.Next}
	for _, city := range page.Records {
		list.Options = append(list.Options, option{city.ID, city.Name})
	}
	return list, nil
}

func asJSON[T any](handle func(*http.Request) (T, error)) http.Handler {
	return http.MaxBytesHandler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		result, err := handle(r)
		if err != nil {
			fail(w, r, err)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(result) // It fails only if the client has gone.
	}), maxBodyBytes)
}

func fail(w http.ResponseWriter, r *http.Request, err error) {
	refused, isRefused := errors.AsType[*handbook.ReferenceError](err)
	switch {
	case isRefused:
		http.Error(w, string(refused.Code), http.StatusUnprocessableEntity)
	case errors.Is(err, errInvalid), errors.Is(err, handbook.ErrInvalidSearch):
		http.Error(w, err.Error(), http.StatusBadRequest)
	case errors.Is(err, project.ErrNotFound):
		http.Error(w, err.Error(), http.StatusNotFound)
	case errors.Is(err, project.ErrVersionConflict):
		http.Error(w, err.Error(), http.StatusConflict)
	default:
		slog.ErrorContext(r.Context(), "request failed", "route", r.Pattern, "error", err)
		http.Error(w, "internal error", http.StatusInternalServerError)
	}
}

package round_test

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/database"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/native"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/round"
	"github.com/pin-chessboard/pinsync/ports"
)

type answer struct {
	began     time.Time
	questions []int
}

// forbidden is a question that the server refuses.
const forbidden = -1

// server takes a second for each statement.
type server struct {
	*round.Read[int, answer]
	mu         sync.Mutex
	statements int
}

func newServer() *server {
	s := new(server)
	s.Read = round.NewRead(nil, func(ctx context.Context, _ *database.DB, questions []int) (answer, error) {
		s.mu.Lock()
		s.statements++
		s.mu.Unlock()
		if slices.Contains(questions, forbidden) {
			return answer{}, &native.Exception{}
		}
		began := time.Now()
		select {
		case <-time.After(time.Second):
			return answer{began, questions}, nil
		case <-ctx.Done():
			return answer{}, ctx.Err()
		}
	})
	return s
}

// ask wants an answer to question that is no older than ctx allows.
func (s *server) ask(ctx context.Context, t *testing.T, asker string, question int) answer {
	t.Helper()
	since, _ := ports.RoundOf(ctx)
	got, err := s.Ask(ctx, asker, question)
	if err != nil || got.began.Before(since) || !slices.Contains(got.questions, question) {
		t.Errorf("question %d as of %s got %v, %v", question, since, got, err)
	}
	return got
}

// askTogether has twenty ask a millisecond apart, and returns how many statements that took.
func (s *server) askTogether(ctx context.Context, t *testing.T) int {
	t.Helper()
	before := s.statements
	var askers sync.WaitGroup
	for i := range 20 {
		askers.Go(func() { s.ask(ctx, t, fmt.Sprint(i), i) })
		time.Sleep(time.Millisecond)
	}
	askers.Wait()
	return s.statements - before
}

func TestThoseWhoComeDuringAReadingShareTheNext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		if statements := newServer().askTogether(t.Context(), t); statements != 2 {
			t.Errorf("%d statements, want 2", statements)
		}
	})
}

func TestARoundThatAsksWhatTheLastDidTakesOneStatement(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newServer()
		s.askTogether(ports.WithRound(t.Context(), time.Now()), t)
		if statements := s.askTogether(ports.WithRound(t.Context(), time.Now()), t); statements != 1 {
			t.Errorf("%d statements, want 1", statements)
		}
	})
}

func TestAnAskersQuestionsAreNeverInOneReading(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newServer()
		var askers sync.WaitGroup
		for question := range 4 {
			askers.Go(func() {
				if got := s.ask(ports.WithRound(t.Context(), time.Now()), t, "one", question); len(got.questions) != 1 {
					t.Errorf("a reading has %v", got.questions)
				}
			})
		}
		askers.Wait()
	})
}

func TestOneWhoGivesUpFailsNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newServer()
		inRound := ports.WithRound(t.Context(), time.Now())
		var askers sync.WaitGroup
		for _, asker := range []string{"reads", "is to read next"} {
			askers.Go(func() {
				ctx, cancel := context.WithTimeout(inRound, time.Second/2)
				defer cancel()
				if _, err := s.Ask(ctx, asker, 1); err == nil {
					t.Errorf("the one who %s got an answer after its deadline", asker)
				}
			})
			synctest.Wait()
		}
		askers.Go(func() { s.ask(inRound, t, "reads", 1) })
		askers.Go(func() { s.ask(t.Context(), t, "another", 2) })
		askers.Wait()
	})
}

func TestAQuestionThatIsRefusedFailsNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newServer()
		inRound := ports.WithRound(t.Context(), time.Now())
		if _, err := s.Ask(inRound, "unlucky", forbidden); err == nil {
			t.Error("the forbidden question was answered")
		}
		s.ask(inRound, t, "another", 1)
	})
}

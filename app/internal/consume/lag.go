package consume

import (
	"context"
	"errors"

	"github.com/pin-chessboard/pinsync/app/internal/progress"
	"github.com/pin-chessboard/pinsync/ports"
)

func (l *Loop[R]) observeLag(ctx context.Context) error {
	var missing []error
	for _, topic := range l.Source.Topics {
		var lag progress.Lag
		committed, err := l.Broker.Committed(ctx, l.Source.Group, topic.Name)
		if err == nil {
			lag, err = l.Progress.Lag(ctx, topic.Name, committed)
		}
		switch {
		case errors.Is(err, ports.ErrNoTopic):
			missing = append(missing, err)
		case err != nil:
			return err
		}
		l.Reporter.Observer.Lag(l.Source.Name, topic.Kind, lag.Oldest)
	}
	return errors.Join(missing...)
}

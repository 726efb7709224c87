package oracle

import (
	"context"
	"fmt"

	"github.com/twmb/franz-go/pkg/kgo"
)

func (j *judge) checkLetters(ctx context.Context) error {
	// The MessageId tells apart the offsets of a topic that was created again.
	const origin = "%v %v %v %v"
	owed := map[string]bool{}
	for _, e := range j.events {
		if e.defect {
			at := fmt.Sprintf(origin, e.Topic, e.Index, e.offset, e.messageID)
			owed[at] = owed[at] || !e.excused
			j.Defects++
		}
	}
	for _, topic := range []string{HandbookLetters, DeveloperLetters} {
		err := j.read(ctx, topic, func(r *kgo.Record) error {
			at := fmt.Sprintf(origin, Header(r, "x-source-topic"), Header(r, "x-original-partition"), Header(r, "x-original-offset"), Header(r, "MessageId"))
			if _, defect := owed[at]; defect {
				owed[at] = false
			} else {
				j.violated("only defects are dead letters", "%s: %s", at, Header(r, "x-dlq-reason"))
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	for at, missing := range owed {
		if missing {
			j.violated("every defect is a dead letter", "%s", at)
		}
	}
	return nil
}

package porttest

import (
	"context"
	"slices"
	"testing"

	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/ports"
)

// testOwner is the copy that every member belongs to, unless a rule says otherwise.
var testOwner = definition.Owner{Copy: numberedID(1), Place: "база 1.chessboard"}

func (f BrokerFixture) committers(ctx context.Context, t *testing.T, topic string) []definition.Owner {
	t.Helper()
	owners, err := f.Broker.Committers(ctx, groupOf(topic))
	must(t, "Committers", err)
	return owners
}

func offsetsNameTheirOwner(ctx context.Context, t *testing.T, f BrokerFixture) {
	topic := f.NewTopic(2)
	equal(t, "the committers of a group that never ran", nil, f.committers(ctx, t, topic))
	f.publish(ctx, t, topic, spread)
	first := f.join(ctx, t, nil, topic)
	first.receive(ctx, t, spread)
	for partition, claim := range first.claims {
		claim.Commit(first.next[partition])
	}
	first.leave(ctx, t)
	equal(t, "Committers", []definition.Owner{testOwner}, f.committers(ctx, t, topic))

	heir := definition.Owner{Copy: numberedID(2), Place: testOwner.Place}
	second := f.joinAs(ctx, t, ports.Subscription{Group: groupOf(topic), Topics: []string{topic}, Owner: heir})
	pollUntil(ctx, t, "the next owner has signed the offsets, with no event to read", func() bool {
		return slices.Equal(f.committers(ctx, t, topic), []definition.Owner{heir})
	}, second)
}

func ownersDoNotMix(ctx context.Context, t *testing.T, f BrokerFixture) {
	topic := f.NewTopic(2)
	f.publish(ctx, t, topic, spread)
	first := f.join(ctx, t, nil, topic)
	first.receive(ctx, t, spread)

	other := definition.Owner{Copy: numberedID(2), Place: "elsewhere"}
	second, err := f.Broker.Subscribe(ctx, ports.Subscription{Group: groupOf(topic), Topics: []string{topic}, Owner: other})
	if err == nil { // It may as well be turned away later.
		polling, stop := context.WithTimeout(ctx, 4*grace)
		defer stop()
		deliveries, _ := second.Poll(polling, pollLimit)
		equal(t, "the deliveries to another owner", 0, len(deliveries))
		defer func() { _ = second.Close(ctx) }()
	}

	f.publish(ctx, t, topic, spread)
	first.receive(ctx, t, 2*spread)
	members, err := f.Broker.Members(ctx, groupOf(topic))
	must(t, "Members", err)
	if len(members) != 1 || members[0].Owner != testOwner {
		t.Errorf("Members gave %+v, want only the first", members)
	}
}

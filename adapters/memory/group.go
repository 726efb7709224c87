package memory

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

type group struct {
	members    []*consumer
	foreign    []ports.Member
	committed  event.Positions
	committers map[event.Partition]definition.Owner
}

// Subscribe implements ports.Subscriber. Whenever a member joins or leaves, or a
// subscribed topic appears, all of the group's claims are revoked and its
// partitions dealt out again. sub.Resume is called from Poll.
func (b *Broker) Subscribe(ctx context.Context, sub ports.Subscription) (ports.Consumer, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	g := b.group(sub.Group)
	if len(g.foreign) > 0 || len(g.members) > 0 && g.members[0].owner != sub.Owner {
		return nil, fmt.Errorf("memory: the members of group %s have another owner", sub.Group)
	}
	c := &consumer{id: uuid.NewString(), broker: b, group: g, owner: sub.Owner, topics: slices.Clone(sub.Topics), resume: sub.Resume}
	g.members = append(g.members, c)
	b.rebalance(g)
	return c, nil
}

// AddForeignMember lists a consumer of another program in a group, until leave is called. It takes no partition.
func (b *Broker) AddForeignMember(group, clientID string) (leave func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	g := b.group(group)
	member := ports.Member{ID: uuid.NewString(), ClientID: clientID, Owner: definition.Owner{Foreign: true}}
	g.foreign = append(g.foreign, member)
	return func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		g.foreign = slices.DeleteFunc(g.foreign, func(other ports.Member) bool { return other == member })
	}
}

// Members implements ports.Log.
func (b *Broker) Members(ctx context.Context, group string) ([]ports.Member, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	members := slices.Clone(b.group(group).foreign)
	for _, c := range b.group(group).members {
		members = append(members, ports.Member{ID: c.id, ClientID: "pinsync", Owner: c.owner, Partitions: len(c.assigned) + len(c.claims)})
	}
	return members, ctx.Err()
}

// Committers implements ports.Log.
func (b *Broker) Committers(ctx context.Context, group string) ([]definition.Owner, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	g := b.group(group)
	var owners []definition.Owner
	for partition, owner := range g.committers {
		if g.committed[partition] > 0 && !slices.Contains(owners, owner) {
			owners = append(owners, owner)
		}
	}
	return owners, ctx.Err()
}

// SetOffset commits a group's offset as another program does, or an operator's reset.
// It does nothing if there is no such partition.
func (b *Broker) SetOffset(group, topic string, partition int32, offset int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if log := b.log(topic, partition); log != nil {
		b.group(group).commit(log.partition, offset, definition.Owner{Foreign: true})
	}
}

func (g *group) commit(partition event.Partition, offset int64, owner definition.Owner) {
	g.committed[partition] = offset
	g.committers[partition] = owner
}

func (b *Broker) leave(c *consumer) {
	c.revoke()
	c.group.members = slices.DeleteFunc(c.group.members, func(member *consumer) bool { return member == c })
	b.rebalance(c.group)
}

func (b *Broker) rebalance(g *group) {
	for _, member := range g.members {
		member.revoke()
	}
	dealt := 0
	for _, name := range slices.Sorted(maps.Keys(b.topics)) {
		members := g.subscribers(name)
		if len(members) == 0 {
			continue
		}
		for _, log := range b.topics[name].logs {
			member := members[dealt%len(members)]
			member.assigned = append(member.assigned, log)
			dealt++
		}
	}
	b.wake()
}

func (b *Broker) group(name string) *group {
	if b.groups[name] == nil {
		b.groups[name] = &group{committed: event.Positions{}, committers: map[event.Partition]definition.Owner{}}
	}
	return b.groups[name]
}

func (g *group) subscribers(topic string) []*consumer {
	return slices.DeleteFunc(slices.Clone(g.members), func(c *consumer) bool { return !slices.Contains(c.topics, topic) })
}

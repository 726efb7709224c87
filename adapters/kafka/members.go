package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pin-chessboard/pinsync/ports"
)

// Members implements ports.Log. A member is foreign unless its client id is
// "pinsync", or the one that Config.Options give this Broker.
func (b *Broker) Members(ctx context.Context, group string) ([]ports.Member, error) {
	members, err := askUntilSettled(ctx, b, func(ctx context.Context) ([]ports.Member, error) { return b.members(ctx, group) })
	if err != nil {
		return nil, fmt.Errorf("kafka group %s: %w", group, err)
	}
	return members, nil
}

func (b *Broker) members(ctx context.Context, group string) ([]ports.Member, error) {
	groups, err := b.admin.DescribeGroups(ctx, group)
	described := groups[group]
	if err = cmp.Or(err, described.Err); err != nil && !errors.Is(err, kerr.GroupIDNotFound) {
		return nil, err
	}
	if len(described.Members) == 0 {
		return b.newProtocolMembers(ctx, group), nil
	}
	var members []ports.Member
	for _, m := range described.Members {
		member := b.member(m.MemberID, m.ClientID, m.ClientHost)
		if assigned, ok := m.Assigned.AsConsumer(); ok {
			for _, topic := range assigned.Topics {
				member.Partitions += len(topic.Partitions)
			}
		}
		members = append(members, member)
	}
	return members, nil
}

// newProtocolMembers lists a group that a member has moved to the protocol of KIP-848,
// which DescribeGroups does not show. A broker before Kafka 4.0 refuses the
// question and has no such group, so an error means no members.
func (b *Broker) newProtocolMembers(ctx context.Context, group string) []ports.Member {
	groups, _ := b.admin.DescribeConsumerGroups(ctx, group)
	var members []ports.Member
	for _, m := range groups[group].Members {
		member := b.member(m.MemberID, m.ClientID, m.ClientHost)
		for _, partitions := range m.Assignment {
			member.Partitions += len(partitions)
		}
		members = append(members, member)
	}
	return members
}

func (b *Broker) member(id, client, host string) ports.Member {
	own := client == clientID || client == b.client.OptValue(kgo.ClientID)
	return ports.Member{ID: id, ClientID: client, Host: host, Foreign: !own}
}

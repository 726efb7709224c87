package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/ports"
)

// Members implements ports.Log.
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
	err = cmp.Or(err, described.Err)
	if err != nil && !errors.Is(err, kerr.GroupIDNotFound) {
		return nil, err
	}
	if len(described.Members) == 0 {
		return b.newProtocolMembers(ctx, group), nil
	}
	var owner definition.Owner
	if described.State == "Stable" { // The broker names the assignor only then.
		owner = ownerOf(described.Protocol)
	}
	var members []ports.Member
	for _, m := range described.Members {
		member := ports.Member{ID: m.MemberID, ClientID: m.ClientID, Host: m.ClientHost, Owner: owner}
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
		member := ports.Member{ID: m.MemberID, ClientID: m.ClientID, Host: m.ClientHost, Owner: definition.Owner{Foreign: true}}
		for _, partitions := range m.Assignment {
			member.Partitions += len(partitions)
		}
		members = append(members, member)
	}
	return members
}

// Committers implements ports.Log. An offset of 0 says nothing: it is also what a reset leaves
// in an empty partition.
func (b *Broker) Committers(ctx context.Context, group string) ([]definition.Owner, error) {
	offsets, err := askUntilSettled(ctx, b, func(ctx context.Context) (kadm.OffsetResponses, error) {
		offsets, err := b.admin.FetchOffsets(ctx, group)
		if err != nil {
			return nil, err
		}
		return offsets, offsets.Error()
	})
	if err != nil && !errors.Is(err, kerr.GroupIDNotFound) {
		return nil, fmt.Errorf("kafka group %s: %w", group, err)
	}
	var owners []definition.Owner
	offsets.Each(func(offset kadm.OffsetResponse) {
		if owner := b.committerOf(offset.Metadata); offset.At > 0 && !slices.Contains(owners, owner) {
			owners = append(owners, owner)
		}
	})
	return owners, nil
}

// committerOf also knows the offsets of formats 1 and 2, which carry their member's id: the
// client id, a dash and a UUID.
func (b *Broker) committerOf(metadata string) definition.Owner {
	ownID, _ := b.client.OptValue(kgo.ClientID).(string)
	for _, client := range []string{clientID, ownID} {
		if id, ours := strings.CutPrefix(metadata, client+"-"); ours && uuid.Validate(id) == nil {
			return definition.Owner{}
		}
	}
	return ownerOf(metadata)
}

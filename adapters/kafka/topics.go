package kafka

import (
	"context"
	"errors"
	"fmt"

	"github.com/cenkalti/backoff/v5"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// TopicSpec describes a topic to create.
type TopicSpec struct {
	Name string
	// Partitions and Replicas are the broker's defaults if 0.
	Partitions int32
	Replicas   int16
	// Configs are topic settings, such as cleanup.policy.
	Configs map[string]string
}

// CreateTopic creates a topic and waits until it can be read. It reports false,
// and changes nothing, if the topic exists.
func (b *Broker) CreateTopic(ctx context.Context, spec TopicSpec) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, b.cfg.Timeout)
	defer cancel()
	configs := map[string]*string{}
	for name, value := range spec.Configs {
		configs[name] = &value
	}
	created, err := b.admin.CreateTopic(ctx, orBrokerDefault(spec.Partitions), orBrokerDefault(spec.Replicas), configs, spec.Name)
	switch {
	case errors.Is(err, kerr.TopicAlreadyExists):
		return false, nil
	case err != nil:
		return false, fmt.Errorf("create kafka topic %s: %w %s", spec.Name, err, created.ErrMessage)
	}
	_, err = backoff.Retry(ctx, func() ([]event.Span, error) { return b.Bounds(ctx, spec.Name) }, soon())
	return true, err
}

// EnsureTopic implements ports.Admin.
func (b *Broker) EnsureTopic(ctx context.Context, topic ports.Topic) error {
	if _, err := b.Bounds(ctx, topic.Name); !errors.Is(err, ports.ErrNoTopic) {
		return err
	}
	spec := TopicSpec{Name: topic.Name, Partitions: topic.Partitions, Replicas: topic.Replicas}
	if topic.KeepsAll {
		spec.Configs = map[string]string{"cleanup.policy": "delete", "retention.ms": "-1", "retention.bytes": "-1"}
	}
	_, err := b.CreateTopic(ctx, spec)
	return err
}

func orBrokerDefault[N int16 | int32](n N) N {
	if n == 0 {
		return -1
	}
	return n
}

// describe returns a topic's current id and partitions, past the client's cache,
// which would hide that the topic was recreated.
func describe(ctx context.Context, client kmsg.Requestor, topic string) (kmsg.MetadataResponseTopic, error) {
	request := kmsg.NewPtrMetadataRequest()
	request.Topics = []kmsg.MetadataRequestTopic{{Topic: &topic}}
	response, err := request.RequestWith(ctx, client)
	if err != nil {
		return kmsg.MetadataResponseTopic{}, err
	}
	if len(response.Topics) != 1 {
		return kmsg.MetadataResponseTopic{}, errors.New("the broker did not describe the topic")
	}
	described := response.Topics[0]
	if errors.Is(kerr.ErrorForCode(described.ErrorCode), kerr.UnknownTopicOrPartition) {
		return described, backoff.Permanent(kerr.UnknownTopicOrPartition)
	}
	return described, kerr.ErrorForCode(described.ErrorCode)
}

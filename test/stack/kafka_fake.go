package stack

import (
	"context"
	"errors"
	"fmt"
	"net"
	"syscall"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
)

func startKfake(ctx context.Context, opts Options) (*Kafka, error) {
	if opts.KafkaProxyAddr != "" {
		return nil, errors.New("KafkaProxyAddr needs ApacheKafka: a kfake broker has one listener")
	}
	addr, err := freeAddr(ctx)
	if err != nil {
		return nil, fmt.Errorf("start kfake: %w", err)
	}
	k := &Kafka{kind: Kfake, brokers: []string{addr.String()}}
	err = k.open(ctx, "kfake", func(ctx context.Context, dir string) (instance, error) {
		cluster, err := kfake.NewCluster(
			kfake.Ports(int(addr.Port())),
			kfake.ListenFn(func(_, _ string) (net.Listener, error) { return listenSoon(ctx, addr) }),
			kfake.DataDir(dir),
			// These match the settings of Apache Kafka, so one test suits both.
			kfake.DefaultNumPartitions(1),
			kfake.GroupMinSessionTimeout(time.Second),
		)
		return kfakeInstance{cluster}, err
	})
	if err != nil {
		return nil, err
	}
	return k, nil
}

type kfakeInstance struct{ cluster *kfake.Cluster }

func (k kfakeInstance) stop() error {
	k.cluster.Close()
	return nil
}

func (k kfakeInstance) kill() error { return k.stop() }

func (kfakeInstance) signal(syscall.Signal) error { return errors.ErrUnsupported }

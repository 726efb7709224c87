package kafka

import (
	"errors"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// errLater stops the inflating of a partition. The client keeps the batches before
// the refused one, and fetches from there next time.
var errLater = errors.New("enough of this response is inflated")

// inflater inflates the batches of each fetch response until they reach share bytes.
// Fetch limits count compressed bytes, and the client would inflate a whole response
// at once, to thousands of times its size.
//
// The client does not tell Decompress whose batch it has, but it calls the hook after
// each one, refused or not, so the hook decides for the next. Two brokers' responses
// can cross between those calls, which costs one batch too many or one fetch.
type inflater struct {
	codecs kgo.Decompressor
	share  func() int

	mu       sync.Mutex
	inflated map[int32]int // of each broker's latest response
	enough   bool
}

var (
	_ kgo.HookBrokerRead     = (*inflater)(nil)
	_ kgo.HookFetchBatchRead = (*inflater)(nil)
)

func (b *Broker) newInflater(share func() int) *inflater {
	// The client's own codecs stop at Config.MaxBatchBytes.
	codecs, _ := b.client.OptValue(kgo.WithDecompressor).(kgo.Decompressor)
	return &inflater{codecs: codecs, share: share, inflated: map[int32]int{}}
}

func (i *inflater) Decompress(src []byte, codec kgo.CompressionCodecType) ([]byte, error) {
	i.mu.Lock()
	enough := i.enough
	i.mu.Unlock()
	if enough {
		return nil, errLater
	}
	return i.codecs.Decompress(src, codec)
}

func (i *inflater) OnBrokerRead(broker kgo.BrokerMetadata, key int16, _ int, _, _ time.Duration, _ error) {
	if key == kmsg.Fetch.Int16() {
		i.mu.Lock()
		defer i.mu.Unlock()
		i.inflated[broker.NodeID], i.enough = 0, false
	}
}

func (i *inflater) OnFetchBatchRead(broker kgo.BrokerMetadata, _ string, _ int32, batch kgo.FetchBatchMetrics) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.inflated[broker.NodeID] += batch.UncompressedBytes
	i.enough = i.inflated[broker.NodeID] >= i.share()
}

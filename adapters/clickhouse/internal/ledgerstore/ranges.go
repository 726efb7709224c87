package ledgerstore

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/sqltext"
	"github.com/pin-chessboard/pinsync/domain/ledger"
)

// These keep a statement well under the default max_query_size, 256 KiB.
const (
	maxConditionBytes = 100 << 10
	rangesPerClause   = 2000
	// maxTopicBytes is more than Kafka allows. A letter's topic comes from a header, and has no bound.
	maxTopicBytes = 255
)

// rangeConditions returns conditions that together select the entries in ranges, each entry once.
func rangeConditions(ranges []ledger.Range) []string {
	type partition struct {
		topic string
		index int32
	}
	byPartition := map[partition][]ledger.Range{}
	for _, r := range ranges {
		if r.First <= r.Last {
			p := partition{r.Topic, r.Partition}
			byPartition[p] = append(byPartition[p], r)
		}
	}
	var conditions []string
	inOrder := func(a, b partition) int { return cmp.Or(cmp.Compare(a.topic, b.topic), cmp.Compare(a.index, b.index)) }
	for _, p := range slices.SortedFunc(maps.Keys(byPartition), inOrder) {
		own := byPartition[p]
		slices.SortFunc(own, func(a, b ledger.Range) int { return cmp.Compare(a.First, b.First) })
		for some := range slices.Chunk(own, rangesPerClause) {
			clause := partitionClause(some)
			if last := len(conditions) - 1; last >= 0 && len(conditions[last])+len(clause) < maxConditionBytes {
				conditions[last] += " OR " + clause
			} else {
				conditions = append(conditions, clause)
			}
		}
	}
	return conditions
}

// partitionClause takes sorted ranges of one partition. The index narrows the read to the offsets
// from the first to the last, and two binary searches leave out the gaps: the server takes long
// to plan a condition for each range.
func partitionClause(ranges []ledger.Range) string {
	first := ranges[0]
	clause := fmt.Sprintf("%s AND SourcePartition = %d AND SourceOffset BETWEEN %d AND %d",
		topicCondition(first.Topic), first.Partition, first.First, ranges[len(ranges)-1].Last)
	if len(ranges) == 1 {
		return clause
	}
	// An offset is in a range unless a gap has begun since the last range did.
	rangeStarts := []int64{first.First}
	gapStarts := []int64{first.First}
	for i := 1; i < len(ranges); i++ {
		gapStarts = append(gapStarts, ranges[i-1].Last+1)
		rangeStarts = append(rangeStarts, ranges[i].First)
	}
	return fmt.Sprintf("%s AND roundDown(SourceOffset, %s) >= roundDown(SourceOffset, %s)", clause, offsetArray(rangeStarts), offsetArray(gapStarts))
}

func topicCondition(topic string) string {
	if len(topic) <= maxTopicBytes {
		return "SourceTopic = " + sqltext.Text(topic)
	}
	sum := sha256.Sum256([]byte(topic))
	return fmt.Sprintf("length(SourceTopic) = %d AND hex(SHA256(SourceTopic)) = '%X'", len(topic), sum)
}

func offsetArray(offsets []int64) string {
	texts := make([]string, len(offsets))
	for i, offset := range offsets {
		texts[i] = strconv.FormatInt(offset, 10)
	}
	return "CAST('[" + strings.Join(texts, ",") + "]' AS Array(Int64))"
}

package event

// Lost takes offsets that retention has removed, and returns those that a copy at these
// positions never stored. A partition with no position has lost nothing: the copy begins
// wherever the log does.
func (p Positions) Lost(removed Span) (Span, bool) {
	at, known := p[removed.Partition]
	removed.From = max(removed.From, at)
	return removed, known && removed.From < removed.To
}

// Baseline returns where a copy begins in a partition that is new to it:
// the log's start, or the group's offset if retention has passed that.
func Baseline(bounds Span, committed int64) int64 {
	if committed > 0 {
		return min(committed, bounds.From)
	}
	return bounds.From
}

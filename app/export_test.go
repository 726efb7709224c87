package app

import "sync"

// LimitAudits has the stream's audits keep so many records in memory, and take turns by turn.
func (s *Stream[R]) LimitAudits(records int, turn *sync.Mutex) {
	s.limits = auditLimits{records: records, turn: turn}
}

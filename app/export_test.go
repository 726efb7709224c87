package app

// LimitAudits has the stream's audits keep so many records in memory.
func (s *Stream[R]) LimitAudits(records int) { s.recordsPerReading = records }

package event

// Anomaly is something that does not stop a stream, but may leave its copy wrong.
type Anomaly string

// The anomalies.
const (
	// AnomalyOutranked is a dimension's event that has replaced a higher version by its own later time.
	AnomalyOutranked Anomaly = "outranked"
	// AnomalyForeignMember is a consumer of another program in the stream's group.
	AnomalyForeignMember Anomaly = "foreign-member"
)

// Anomalies returns every anomaly.
func Anomalies() []Anomaly {
	return []Anomaly{AnomalyOutranked, AnomalyForeignMember}
}

package native

import (
	"crypto/rand"
	"maps"
	"time"
)

// settings go with one statement, and override the user's profile.
type settings = map[string]any

// serverPatience is how long the server may wait for its replicas: less than we wait for it, so
// that its reason reaches us.
func (p *shared) serverPatience() time.Duration { return p.timeout * 2 / 3 }

// ddlSettings make a statement for a cluster fail unless each host has run it.
func (p *shared) ddlSettings() settings {
	return settings{
		"distributed_ddl_output_mode":  "none", // The client cannot read the hosts' reports.
		"distributed_ddl_task_timeout": max(1, int(p.serverPatience().Seconds())),
	}
}

// insertSettings make an acknowledgement mean that the rows are in the table.
func (p *shared) insertSettings() settings {
	s := settings{
		"async_insert":       0,
		"optimize_on_insert": 0, // A block has one row for each key already.
		// A Distributed table would only spool the rows, or pass over a shard that is down.
		"distributed_foreground_insert": 1,
		"skip_unavailable_shards":       0,
		// If a column was narrowed a moment ago, a conversion would wrap its values.
		"input_format_native_allow_types_conversion": 0,
		// A replicated table drops a block that it has seen, and a repair is such a
		// block. Newer servers let deduplicate_insert overrule the first setting, and
		// older ones refuse that name; the token works on both.
		"insert_deduplicate":         0,
		"insert_deduplication_token": rand.Text(),
	}
	maps.Copy(s, jsonSettings())
	if p.server.Quorum > 0 {
		s["insert_quorum"], s["insert_quorum_timeout"] = p.server.Quorum, p.serverPatience().Milliseconds()
	}
	return s
}

// readSettings make a result whole and current, or else an error. These are the
// server's defaults, which even a read-only user may ask for.
func readSettings() settings {
	return settings{
		"group_by_overflow_mode":  "throw",
		"read_overflow_mode":      "throw",
		"read_overflow_mode_leaf": "throw",
		"result_overflow_mode":    "throw",
		"set_overflow_mode":       "throw",
		"sort_overflow_mode":      "throw",
		"timeout_overflow_mode":   "throw",
		"limit":                   0,
		"offset":                  0,
		"final":                   0,
		"use_query_cache":         0,
		"extremes":                0,
		"skip_unavailable_shards": 0,
	}
}

package native

// settings go with one statement, and override the user's profile.
type settings = map[string]any

// compression is the only method that the client can read.
const compression = "LZ4"

// insertSettings make an acknowledgement mean that the rows are in the table.
func insertSettings(uniqueToken string) settings {
	return settings{
		"async_insert": 0,
		// If a column was narrowed a moment ago, a conversion would wrap its values.
		"input_format_native_allow_types_conversion": 0,
		// A replicated table drops a block that it has seen, and a repair is such a
		// block. Newer servers let deduplicate_insert overrule the first setting, and
		// older ones refuse that name; the token works on both.
		"insert_deduplicate":         0,
		"insert_deduplication_token": uniqueToken,
		"network_compression_method": compression,
	}
}

// readSettings make a result whole and current, or else an error. These are the
// server's defaults, which even a read-only user may ask for.
func readSettings() settings {
	return settings{
		"group_by_overflow_mode":     "throw",
		"read_overflow_mode":         "throw",
		"read_overflow_mode_leaf":    "throw",
		"result_overflow_mode":       "throw",
		"set_overflow_mode":          "throw",
		"sort_overflow_mode":         "throw",
		"timeout_overflow_mode":      "throw",
		"limit":                      0,
		"offset":                     0,
		"final":                      0,
		"use_query_cache":            0,
		"extremes":                   0,
		"network_compression_method": compression,
	}
}

package native

import "bytes"

// jsonSettings keep a JSON column's strings as they are. Whether the server took one for a time, and
// dropped its zone, would depend on the other rows of the block.
func jsonSettings() settings {
	return settings{"input_format_try_infer_dates": 0, "input_format_try_infer_datetimes": 0}
}

// ParsedApart reports whether cells may have a JSON array with a null or a long integer in it. The
// server gives such an array the type that its path has in an earlier row of the block, so that
// [null] becomes [{}], or the integer a rounded float. Such a row needs a block of its own.
func ParsedApart(cells []byte) bool {
	const inexactDigits = 16
	for i, c := range cells {
		if c != '[' && c != ',' {
			continue
		}
		element := bytes.TrimLeft(cells[i+1:], " \t\r\n-")
		digits := 0
		for digits < len(element) && '0' <= element[digits] && element[digits] <= '9' {
			digits++
		}
		if digits >= inexactDigits || bytes.HasPrefix(element, []byte("null")) {
			return true
		}
	}
	return false
}

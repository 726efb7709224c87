// Package setting checks the values of flags and variables, and reads secrets.
package setting

import (
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Variable returns the environment variable of a flag.
func Variable(flag string) string {
	return "PINSYNC_" + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
}

// Bad returns an error that names both the flag and its variable, since either may have set it.
func Bad(flag, format string, args ...any) error {
	return fmt.Errorf("%s (--%s): %w", Variable(flag), flag, fmt.Errorf(format, args...))
}

// Word returns a keyword as OneOf expects it: in lower case, with no space around it.
func Word(value string) string { return strings.ToLower(strings.TrimSpace(value)) }

// OneOf checks that value is allowed.
func OneOf(flag, value string, allowed ...string) error {
	if slices.Contains(allowed, value) {
		return nil
	}
	return Bad(flag, "%q is not one of %s", value, strings.TrimPrefix(strings.Join(allowed, ", "), ", "))
}

// Positive checks that n is above 0.
func Positive[N int | time.Duration](flag string, n N) error {
	if n <= 0 {
		return Bad(flag, "must be above 0, not %v", n)
	}
	return nil
}

// NotNegative checks that d is 0 or above.
func NotNegative(flag string, d time.Duration) error {
	if d < 0 {
		return Bad(flag, "must be 0 or above, not %v", d)
	}
	return nil
}

// HostPort checks that addr is host:port.
func HostPort(flag, addr string) error {
	_, port, err := net.SplitHostPort(addr)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		return Bad(flag, "%q is not host:port", addr)
	}
	return nil
}

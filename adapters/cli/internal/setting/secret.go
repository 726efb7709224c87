package setting

import (
	"net/url"
	"os"
	"regexp"
	"strings"
	"time"
)

// Secret returns the value of a flag, or the content of the file that its -file twin names.
func Secret(flag, value, file string) (string, error) {
	if file == "" {
		return value, nil
	}
	if value != "" {
		return "", Bad(flag+"-file", "set either this or --%s, not both", flag)
	}
	content, err := os.ReadFile(file)
	if err != nil {
		return "", Bad(flag+"-file", "%w", err)
	}
	value = strings.TrimRight(strings.TrimPrefix(string(content), "\uFEFF"), "\r\n")
	if value == "" {
		return "", Bad(flag+"-file", "%s is empty", file)
	}
	return value, nil
}

// Database holds the flags that every store has.
type Database struct {
	DSN          string        `env:"DSN"           help:"Connection string. Without one, this store is left out."`
	DSNFile      string        `env:"DSN_FILE"      placeholder:"FILE" help:"File that holds the connection string."`
	PasswordFile string        `env:"PASSWORD_FILE" placeholder:"FILE" help:"File that holds the password, for a URL that has none."`
	Timeout      time.Duration `env:"TIMEOUT"       help:"Deadline of each statement."`
}

// Resolve returns the connection string with its password, or "" if none is set.
func (d Database) Resolve(store string) (string, error) {
	dsn, err := Secret(store+"-dsn", d.DSN, d.DSNFile)
	if err != nil {
		return "", err
	}
	dsn = strings.TrimSpace(dsn)
	if dsn == "" || d.PasswordFile == "" {
		return dsn, nil
	}
	password, err := Secret(store+"-password", "", d.PasswordFile)
	if err != nil {
		return "", err
	}
	// Only the part before the hosts is parsed, since net/url takes no list of them.
	start := upToHosts.FindString(dsn)
	u, err := url.Parse(start + "host")
	if err != nil || u.User == nil {
		return "", Bad(store+"-password-file", "needs --%s-dsn to be a URL with a user", store)
	}
	return u.Scheme + "://" + url.UserPassword(u.User.Username(), password).String() + "@" + dsn[len(start):], nil
}

var upToHosts = regexp.MustCompile(`^[^/]+://[^/?#]*@`)

var secretInText = regexp.MustCompile(`(://[^\s:/@]*:)\S*(@)|(?i)(password=)\S+`)

// HideSecrets masks passwords, since an error may quote a misplaced connection string.
func HideSecrets(text string) string { return secretInText.ReplaceAllString(text, "${1}${3}***${2}") }

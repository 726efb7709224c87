package main

import (
	"net/url"
	"os"
	"regexp"
	"strings"
)

// secret returns a setting that may instead come from the file in flag-file.
func secret(flag, value, file string) (string, error) {
	if file == "" {
		return value, nil
	}
	if value != "" {
		return "", badSetting(flag+"-file", "set either this or --%s, not both", flag)
	}
	content, err := os.ReadFile(file)
	if err != nil {
		return "", badSetting(flag+"-file", "%w", err)
	}
	if value = strings.TrimRight(strings.TrimPrefix(string(content), "\uFEFF"), "\r\n"); value == "" {
		return "", badSetting(flag+"-file", "%s is empty", file)
	}
	return value, nil
}

// dsn returns the connection string with its password, or "" if none is set.
func (d databaseSettings) dsn(store string) (string, error) {
	dsn, err := secret(store+"-dsn", d.DSN, d.DSNFile)
	if dsn = strings.TrimSpace(dsn); err != nil || dsn == "" || d.PasswordFile == "" {
		return dsn, err
	}
	password, err := secret(store+"-password", "", d.PasswordFile)
	if err != nil {
		return "", err
	}
	u, err := url.Parse(dsn)
	if err != nil || u.User == nil {
		return "", badSetting(store+"-password-file", "needs --%s-dsn to be a URL with a user", store)
	}
	u.User = url.UserPassword(u.User.Username(), password)
	return u.String(), nil
}

var secretInText = regexp.MustCompile(`(://[^\s:/@]*:)\S*(@)|(?i)(password=)\S+`)

// hideSecrets covers a connection string that was put where it does not belong,
// and is quoted back in a complaint.
func hideSecrets(text string) string { return secretInText.ReplaceAllString(text, "${1}${3}***${2}") }

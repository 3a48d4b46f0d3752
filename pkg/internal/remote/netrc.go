package remote

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/keelson-fn/keelson/pkg/internal/base/urls"
)

// Login is an entry of a .netrc file. File is that file's path, for messages.
type Login struct{ User, Password, File string }

// NetrcLogin returns the first .netrc entry for target's host, or nil. If user is given, the entry must be for that user.
func NetrcLogin(target *url.URL, user string) (*Login, error) {
	path := os.Getenv("NETRC")
	if home, err := os.UserHomeDir(); path == "" && err == nil {
		path = filepath.Join(home, ".netrc")
	}
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("read .netrc: %w", err)
	}
	for _, entry := range parseNetrc(string(text)) {
		login := cmp.Or(entry["login"], user)
		if urls.HostMatches(entry["machine"], target) && entry["password"] != "" && (user == "" || user == login) {
			return &Login{User: login, Password: entry["password"], File: path}, nil
		}
	}
	return nil, nil
}

var netrcWord = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\S+`)

// parseNetrc returns each entry's fields. The default entry has no machine, so it matches no host.
func parseNetrc(text string) []map[string]string {
	var entries []map[string]string
	entry := map[string]string{}
	key := "" // the keyword whose value comes next
	inMacro := false
	for line := range strings.Lines(text) {
		if inMacro { // A macro ends at the next blank line.
			inMacro = strings.TrimSpace(line) != ""
			continue
		}
		for _, word := range netrcWord.FindAllString(line, -1) {
			if key != "" {
				entry[key] = unquote(word)
				key = ""
				continue
			}
			inMacro = word == "macdef"
			if inMacro || strings.HasPrefix(word, "#") {
				break
			}
			if word == "machine" || word == "default" {
				entry = map[string]string{}
				entries = append(entries, entry)
			}
			if word == "machine" || word == "login" || word == "password" || word == "account" {
				key = word
			}
		}
	}
	return entries
}

func unquote(word string) string {
	if plain, err := strconv.Unquote(word); err == nil && word[0] == '"' {
		return plain
	}
	return word
}

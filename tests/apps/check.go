//go:build linux

package apps

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
)

func equal(what, got, want string) error {
	if got != want {
		return fmt.Errorf("%s: got %q, want %q", what, got, want)
	}
	return nil
}

func contains(what, got string, wanted ...string) error {
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			return fmt.Errorf("%s: want %q in %.1000q", what, want, got)
		}
	}
	return nil
}

// query runs SQL in which each ? stands for the next value.
func (o Outcome) query(sql string, values ...string) (string, error) {
	literals := make([]any, len(values))
	for i, value := range values {
		literals[i] = "'" + strings.ReplaceAll(value, "'", "''") + "'"
	}
	return o.Query(fmt.Sprintf(strings.NewReplacer("%", "%%", "?", "%s").Replace(sql), literals...))
}

// hasRows checks all that a query returns.
func (o Outcome) hasRows(want, sql string, values ...string) error {
	got, err := o.query(sql, values...)
	if err != nil {
		return err
	}
	return equal("the database", got, want)
}

func row(values ...string) string { return strings.Join(values, "\t") }

// get reads JSON from the application's API.
func (o Outcome) get(path string, into any) error {
	data, err := o.request(http.MethodGet, path, nil)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

// hasFile checks a file in the application's folder.
func (o Outcome) hasFile(name, want string) error {
	got, err := os.ReadFile(o.path(name))
	if err != nil {
		return err
	}
	return equal(name, string(got), want)
}

// download reads the downloaded file whose name fits a pattern.
func (o Outcome) download(pattern string) (string, error) {
	var paths []string
	for _, depth := range []string{"", "*", "*/*"} {
		found, _ := filepath.Glob(filepath.Join(o.Downloads, depth, pattern))
		paths = append(paths, found...)
	}
	if len(paths) != 1 {
		return "", fmt.Errorf("%d downloads are named %s", len(paths), pattern)
	}
	data, err := os.ReadFile(paths[0])
	return string(data), err
}

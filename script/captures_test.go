package script

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestTheOldestCapturesArePruned(t *testing.T) {
	const (
		rare    = "20260101-000000.000.rare.script-a.txt"
		oldest  = "20260101-000100.000.often.script-b.jpg"
		older   = "20260101-000200.000.often.script-c.jpg"
		latest  = "20260101-000300.000.often.script-d.jpg"
		private = "notes.txt"
	)
	folder := t.TempDir()
	for _, name := range []string{rare, oldest, older, latest, private} {
		if err := os.WriteFile(filepath.Join(folder, name), make([]byte, 10), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, test := range []struct {
		room int64
		want []string
	}{{30, []string{rare, older, latest, private}}, {15, []string{latest, private}}} {
		pruneCaptures(folder, 2, test.room)
		var left []string
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			left = append(left, entry.Name())
		}
		if !slices.Equal(left, test.want) {
			t.Errorf("with room for %d bytes, %v are left", test.room, left)
		}
	}
}

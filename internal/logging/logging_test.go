package logging

import (
	"bytes"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"spyglass/internal/activity"
)

func search(t *testing.T, dir string, query Query) []activity.Entry {
	t.Helper()
	entries, _, err := Search(dir, query)
	if err != nil {
		t.Fatal(err)
	}
	return entries
}

func TestEachDestinationHasItsLevel(t *testing.T) {
	var (
		stream  activity.Stream
		console bytes.Buffer
		dir     = t.TempDir()
	)
	stop := Start(&stream, Options{Console: &console, Dir: dir, FileLevel: slog.LevelDebug})
	stream.Publish(activity.Event{Level: slog.LevelDebug, Component: activity.CDP, Message: "Page.enable"})
	stream.Publish(activity.Event{
		Component: activity.Tool, Kind: activity.OperationEnded, Message: "browser_navigate", Session: "work",
		Fields: map[string]any{"request": map[string]string{"url": "https://a.test/?token=abc"}, "status": 200},
	})
	stop()

	if want := `"level":"info","component":"tool","kind":"operation.ended","message":"browser_navigate","session":"work","fields":{"status":200}}` + "\n"; !strings.HasSuffix(console.String(), want) || strings.Count(console.String(), "\n") != 1 {
		t.Errorf("the console has %s", &console)
	}
	entries := search(t, dir, Query{Level: slog.LevelDebug, Limit: 10})
	if len(entries) != 2 || !strings.Contains(string(entries[0].Fields), "token=(hidden)") {
		t.Errorf("the file has %s", entries)
	}
}

func TestSearchReadsBackThroughALongFile(t *testing.T) {
	var stream activity.Stream
	dir := t.TempDir()
	stop := Start(&stream, Options{Dir: dir})
	for n := range 1000 {
		stream.Publish(activity.Event{Component: activity.Browser, Message: "Line <" + strconv.Itoa(n) + "> " + strings.Repeat("x", 600)})
	}
	stream.Publish(activity.Event{Level: slog.LevelWarn, Component: activity.Script, Message: "last"})
	stop()

	for _, test := range []struct {
		query Query
		want  int
	}{
		{Query{Limit: 2000}, 1001},
		{Query{Limit: 5}, 5},
		{Query{Limit: 5, Level: slog.LevelWarn}, 1},
		{Query{Limit: 2000, Component: activity.Browser}, 1000},
		{Query{Limit: 5, Contains: "LINE <0>"}, 1},
	} {
		if got := len(search(t, dir, test.query)); got != test.want {
			t.Errorf("%+v found %d entries, want %d", test.query, got, test.want)
		}
	}
}

func TestANewDayStartsANewFile(t *testing.T) {
	dir := t.TempDir()
	current := filepath.Join(dir, currentName)
	yesterday := time.Now().AddDate(0, 0, -1)
	if err := os.WriteFile(current, []byte(`{"level":"info","message":"old"}`+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Chtimes(current, yesterday, yesterday); err != nil {
		t.Fatal(err)
	}
	var stream activity.Stream
	stop := Start(&stream, Options{Dir: dir})
	stream.Publish(activity.Event{Message: "new"})
	stop()

	if text, _ := os.ReadFile(current); bytes.Contains(text, []byte("old")) {
		t.Errorf("current.log still has %s", text)
	}
	if entries := search(t, dir, Query{Limit: 5}); len(entries) != 2 || entries[1].Message != "old" {
		t.Errorf("found %s", entries)
	}
}

func TestAnUnwritableFolderGivesOneWarning(t *testing.T) {
	notAFolder := filepath.Join(t.TempDir(), "logs")
	if err := os.WriteFile(notAFolder, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	var stream activity.Stream
	warnings, stopReading := stream.Subscribe(10, func(event activity.Event) bool { return event.Level == slog.LevelWarn })
	stop := Start(&stream, Options{Dir: notAFolder})
	stream.Publish(activity.Event{Message: "first"})
	if first := <-warnings; !strings.Contains(first.Message, notAFolder) {
		t.Errorf("the warning is %q", first.Message)
	}
	stream.Publish(activity.Event{Message: "second"})
	stop()
	stopReading()
	if second, ok := <-warnings; ok {
		t.Errorf("warned again: %q", second.Message)
	}
}

func TestAStalledConsoleLosesDebugEntriesFirstAndSaysSo(t *testing.T) {
	var stream activity.Stream
	reader, console := io.Pipe()
	stop := Start(&stream, Options{Console: console, ConsoleLevel: slog.LevelDebug})
	for range 2 * backlog {
		stream.Publish(activity.Event{Level: slog.LevelDebug})
	}
	stream.Publish(activity.Event{Message: "important"})
	go func() {
		stop()
		_ = console.Close()
	}()
	text, _ := io.ReadAll(reader)
	if !bytes.Contains(text, []byte("important")) || !bytes.Contains(text, []byte("fell behind")) {
		t.Errorf("the log ends %s", text[len(text)-300:])
	}
}

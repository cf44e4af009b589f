package script

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"spyglass/internal/child"
	"spyglass/internal/fault"
)

// numbered has its number in both of its files.
func numbered(n int) Script {
	script := body(fmt.Sprintf("return %d;", n))
	script.Name, script.Description = "job", fmt.Sprint(n)
	return script
}

func put(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	if err := os.MkdirAll(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func mustSave(t *testing.T, store *store, script Script) {
	t.Helper()
	if _, err := store.save(t.Context(), script, true); err != nil {
		t.Fatal(err)
	}
}

func mustGet(t *testing.T, store *store, name string) Script {
	t.Helper()
	script, err := store.get(t.Context(), name)
	if err != nil {
		t.Fatal(err)
	}
	return script
}

func TestASaveKeepsTheRunCountAndRaisesTheVersion(t *testing.T) {
	library := newLibrary(t, &fakeAPI{})
	if _, err := library.Save(t.Context(), numbered(1), false); err != nil {
		t.Fatal(err)
	}
	if result, err := library.Replay(t.Context(), "job", RunOptions{}); err != nil || string(result.Output) != "1" {
		t.Fatalf("got %s, %v", result.Output, err)
	}
	_, err := library.Replay(t.Context(), "job", RunOptions{Params: map[string]any{"unknown": true}})
	wantFault(t, err, fault.InvalidArgument)
	_, err = library.Save(t.Context(), numbered(2), false)
	wantFault(t, err, fault.Conflict)
	_, err = library.Save(t.Context(), Script{Name: "job", Source: "function run( {"}, true)
	wantFault(t, err, fault.InvalidArgument, "line 1")

	if saved, err := library.Save(t.Context(), numbered(2), true); err != nil || saved.Version != 2 || saved.Runs != 1 {
		t.Errorf("got %+v, %v", saved, err)
	}
	if err := library.Delete(t.Context(), "job"); err != nil {
		t.Fatal(err)
	}
	wantFault(t, library.Delete(t.Context(), "job"), fault.NotFound)
}

func TestNamesArePlainSlugs(t *testing.T) {
	library := newLibrary(t, &fakeAPI{})
	for _, name := range []string{"", "../job", "a/b", `a\b`, ".lock", "job.js", "Job", "my job", "-job", "job\n", strings.Repeat("a", 65)} {
		_, saveErr := library.Save(t.Context(), Script{Name: name, Source: numbered(1).Source}, true)
		_, getErr := library.Get(t.Context(), name)
		for _, err := range []error{saveErr, getErr, library.Delete(t.Context(), name)} {
			wantFault(t, err, fault.InvalidArgument, "can't be a script's name")
		}
	}
}

func TestDamagedScriptsHideNoOthers(t *testing.T) {
	store := &store{dir: t.TempDir()}
	source := numbered(1).Source
	put(t, store.dir, map[string]string{
		"alone.js": source, "My Job.js": source, "binary.js": "\xff\x00", "notes.txt": "",
		"job.js": source, "job.json": `{"description": `,
		"typo.js": source, "typo.json": `{"inputs": []}`,
		"later.js": source, "later.json": `{"format": 3, "schedule": "daily"}`,
	})
	want := map[string]string{
		"alone": "", "My Job": "can't be a script's name", "binary": "UTF-8",
		"job": "job.json is not valid JSON", "typo": `unknown key "inputs"`, "later": "newer Spyglass",
	}
	entries, err := store.list(t.Context())
	if err != nil || len(entries) != len(want) {
		t.Fatalf("got %v, %v", entries, err)
	}
	for _, entry := range entries {
		if !strings.Contains(entry.Problem, want[entry.Name]) || (entry.Problem == "") != (want[entry.Name] == "") {
			t.Errorf("%s: got the problem %q", entry.Name, entry.Problem)
		}
	}

	mustSave(t, store, numbered(2))
	if kept, _ := os.ReadFile(filepath.Join(store.dir, "job.json.damaged")); string(kept) != `{"description": ` {
		t.Errorf("of the damaged file, %q is left", kept)
	}
	_, err = store.save(t.Context(), Script{Name: "later", Source: source}, true)
	wantFault(t, err, fault.Conflict, "newer Spyglass")
}

func TestAPersonsEditsAreKept(t *testing.T) {
	store := &store{dir: t.TempDir()}
	script := numbered(1)
	script.Verification = &Verification{Passed: true}
	mustSave(t, store, script)
	put(t, store.dir, map[string]string{"job.js": "\ufeff" + strings.ReplaceAll(script.Source, "\n", "\r\n")})
	if mustGet(t, store, "job").Verification == nil {
		t.Error("new line ends dropped the verification")
	}
	put(t, store.dir, map[string]string{"job.js": numbered(2).Source})
	if got := mustGet(t, store, "job"); got.Verification != nil || got.Source != numbered(2).Source {
		t.Errorf("after an edit, got %+v", got)
	}

	put(t, store.dir, map[string]string{"job.json": "\ufeff{\r\n  // Ask Ann first.\r\n  \"runs\": 4,\r\n}\r\n"})
	if err := store.countRuns(t.Context(), "job", 1); err != nil {
		t.Fatal(err)
	}
	if text, _ := os.ReadFile(filepath.Join(store.dir, "job.json")); string(text) != "{\r\n  // Ask Ann first.\r\n  \"runs\": 5,\r\n}\r\n" {
		t.Errorf("the file is now %q", text)
	}
}

func TestServersThatShareAFolderLoseNoCount(t *testing.T) {
	dir := t.TempDir()
	mustSave(t, &store{dir: dir}, numbered(0))
	var servers sync.WaitGroup
	for n := range 4 {
		servers.Go(func() {
			store := &store{dir: dir}
			for range 10 {
				_, err := store.save(t.Context(), numbered(n), true)
				if err == nil {
					err = store.countRuns(t.Context(), "job", 1)
				}
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	servers.Wait()
	if got := mustGet(t, &store{dir: dir}, "job"); got.Runs != 40 || got.Version != 41 {
		t.Errorf("got %+v", got.Details)
	}
}

// endlessSaver reports each version that it has saved, until it is killed.
var endlessSaver = child.Program{Name: "saver", Main: func(parent *child.Conn) error {
	store := &store{}
	err := parent.Receive(&store.dir)
	for n := 1; err == nil; n++ {
		var saved Script
		if saved, err = store.save(context.Background(), numbered(n), true); err == nil {
			err = parent.Send(saved.Version)
		}
	}
	return err
}}

func TestAKillDuringASaveLosesNothing(t *testing.T) {
	store := &store{dir: t.TempDir()}
	mustSave(t, store, numbered(0))
	for round := range 20 {
		if err := store.countRuns(t.Context(), "job", 1); err != nil {
			t.Fatal(err)
		}
		saver, err := endlessSaver.Start(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		var version int
		for err = saver.Send(store.dir); err == nil && version == 0; {
			err = saver.Receive(&version)
		}
		saver.Close()
		got := mustGet(t, store, "job")
		if err != nil || got.Version < version || got.Runs != round+1 || !strings.Contains(got.Source, "return "+got.Description+";") {
			t.Fatalf("after version %d, got %+v, %v", version, got, err)
		}
	}
}

func TestASaveIsAllOrNothingAtEachStep(t *testing.T) {
	store := &store{dir: t.TempDir()}
	mustSave(t, store, numbered(1))
	for step, files := range map[string]map[string]string{
		"the next source is staged":  {"job.js": numbered(1).Source, ".job.staged": numbered(2).Source, ".draft": "{"},
		"the source is not in place": {"job.js": numbered(0).Source, ".job.staged": numbered(1).Source},
	} {
		put(t, store.dir, files)
		if got := mustGet(t, store, "job"); got.Source != numbered(1).Source || got.Description != "1" {
			t.Errorf("when %s, got %+v", step, got)
		}
	}
}

// The sample is what format 1 wrote. Add a folder for a new format, and never change this one.
func TestStoredScriptsOfEveryFormatOpenWhole(t *testing.T) {
	script := mustGet(t, &store{dir: "testdata/format-1"}, "find-stores")
	var stored, opened any
	text, _ := os.ReadFile("testdata/format-1/find-stores.json")
	again, _ := json.Marshal(record{Format: 1, Details: script.Details, SourceSHA256: digest(script.Source)})
	if json.Unmarshal(text, &stored) != nil || json.Unmarshal(again, &opened) != nil || !reflect.DeepEqual(stored, opened) {
		t.Errorf("opened %s", again)
	}
	if err := newLibrary(t, &fakeAPI{}).Check(t.Context(), script); err != nil {
		t.Error(err)
	}
}

func TestFormat2IsWrittenOnlyWhereItsKeysAreUsed(t *testing.T) {
	sample := mustGet(t, &store{dir: "testdata/format-2"}, "sign-in")
	if !slices.Equal(sample.SecretNames(), []string{"kennwort"}) || !slices.Equal(sample.Domains, []string{"shop.example"}) {
		t.Errorf("got %+v", sample)
	}
	s := &store{dir: t.TempDir()}
	for _, c := range []struct {
		details Details
		format  int
	}{
		{Details{Parameters: sample.Parameters}, 2},
		{Details{Domains: sample.Domains}, 2},
		{Details{Parameters: []Parameter{{Name: "password", Type: "string"}}}, 1},
	} {
		mustSave(t, s, Script{Name: "job", Source: sample.Source, Details: c.details})
		if stored, err := s.files("job").readRecord(); err != nil || stored.Format != c.format {
			t.Errorf("%+v: got format %d, %v", c.details, stored.Format, err)
		}
	}
}

func TestAPersonsEditLiftsTheDomains(t *testing.T) {
	s := &store{dir: t.TempDir()}
	mustSave(t, s, mustGet(t, &store{dir: "testdata/format-2"}, "sign-in"))
	put(t, s.dir, map[string]string{"sign-in.js": "function run() {}"})
	if got := mustGet(t, s, "sign-in"); got.Domains != nil {
		t.Errorf("got %v", got.Domains)
	}
}

func TestDeletingADamagedElementsFileIsEnough(t *testing.T) {
	s := &store{dir: t.TempDir()}
	put(t, s.dir, map[string]string{"job.js": "function run() {}", "job.elements.json": "<<<<<<< HEAD"})
	_, err := s.get(t.Context(), "job")
	wantFault(t, err, fault.Unreadable, "Deleting job.elements.json is enough")
	if err := os.Remove(s.files("job").elements()); err != nil {
		t.Fatal(err)
	}
	mustGet(t, s, "job")
}

package script

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"spyglass/internal/fault"
	"spyglass/internal/likeness"
	"spyglass/openapi"
)

func wantVersions(t *testing.T, library *Library, name, want string) {
	t.Helper()
	_, history, err := library.GetWithHistory(t.Context(), name, 0)
	var got []string
	for _, kept := range history.Versions {
		got = append(got, fmt.Sprint(kept.Version, " ", kept.Reason))
	}
	if err != nil || strings.Join(got, ", ") != want {
		t.Errorf("got %v, %v; want %s", got, err, want)
	}
}

func looking(n int) Script {
	script := body(fmt.Sprintf("await browser.click('#b%d');", n))
	script.Name, script.Description, script.Elements = "job", fmt.Sprint(n), []likeness.Element{{Selector: fmt.Sprint("#b", n)}}
	return script
}

func TestTheLastTwentyVersionsAreKept(t *testing.T) {
	library := newLibrary(t, &fakeAPI{})
	for n := 1; n <= 22; n++ {
		mustSave(t, library.store, looking(n))
	}
	_, err := library.Restore(t.Context(), "job", 2)
	wantFault(t, err, fault.NotFound, "no version 2", "4, 3.")
	if _, err := library.Restore(t.Context(), "job", 3); err != nil {
		t.Fatal(err)
	}
	got, history, err := library.GetWithHistory(t.Context(), "job", 0)
	if err != nil || got.Version != 23 || got.Description != "3" || got.Elements[0].Selector != "#b3" || len(history.Versions) != 20 || history.Versions[0].Reason != Restored {
		t.Errorf("got %+v, %+v, %v", got, history, err)
	}
	if err := library.Delete(t.Context(), "job"); err != nil {
		t.Fatal(err)
	}
	mustSave(t, library.store, numbered(1))
	wantVersions(t, library, "job", "1 saved")
}

func TestWhatAPersonWroteBecomesAVersion(t *testing.T) {
	library := newLibrary(t, &fakeAPI{})
	mustSave(t, library.store, numbered(1))
	put(t, library.store.dir, map[string]string{"job.js": numbered(77).Source})
	mustSave(t, library.store, numbered(2))
	wantVersions(t, library, "job", "3 saved, 2 edited, 1 saved")
	if got, _, err := library.GetWithHistory(t.Context(), "job", 2); err != nil || got.Source != numbered(77).Source {
		t.Errorf("got %+v, %v", got, err)
	}
	// A damaged record has lost the number, which must not start again.
	put(t, library.store.dir, map[string]string{"job.json": "{"})
	if _, err := library.Restore(t.Context(), "job", 1); err != nil {
		t.Fatal(err)
	}
	wantVersions(t, library, "job", "5 restored, 4 edited, 3 saved, 2 edited, 1 saved")
}

func TestAnEarlierReleasesScriptIsItsOwnFirstVersion(t *testing.T) {
	library := newLibrary(t, &fakeAPI{})
	if err := os.CopyFS(library.store.dir, os.DirFS("testdata/format-1")); err != nil {
		t.Fatal(err)
	}
	old := mustGet(t, library.store, "find-stores")
	wantVersions(t, library, old.Name, fmt.Sprint(old.Version, " saved"))
	mustSave(t, library.store, Script{Name: old.Name, Source: numbered(1).Source})
	if got, err := library.Restore(t.Context(), old.Name, old.Version); err != nil || got.contentDigest() != old.contentDigest() || got.Version != old.Version+2 {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestAnInterruptedSaveHasItsOwnElements(t *testing.T) {
	library := newLibrary(t, &fakeAPI{})
	files := library.store.files("job")
	mustSave(t, library.store, looking(1))
	oldElements, _ := os.ReadFile(files.elements())
	mustSave(t, library.store, looking(2))
	if err := os.Rename(files.version(2), files.stagedVersion()); err != nil {
		t.Fatal(err)
	}
	put(t, files.dir, map[string]string{"job.js": looking(1).Source, ".job.staged": looking(2).Source, "job.elements.json": string(oldElements)})
	if got := mustGet(t, library.store, "job"); got.Source != looking(2).Source || got.Elements[0].Selector != "#b2" {
		t.Errorf("got %+v", got)
	}
	mustSave(t, library.store, looking(3))
	wantVersions(t, library, "job", "3 saved, 2 saved, 1 saved")
}

func TestARunsRecordIsBoundedAndHasNoPassword(t *testing.T) {
	library := newLibrary(t, &fakeAPI{reply: func(context.Context, string, map[string]any) (any, error) {
		return nil, &openapi.Problem{Code: "not_found", Detail: strings.Repeat("long ", 10_000)}
	}})
	script := body("log(params.account.token); await browser.fill('#pin', params.password);")
	script.Name, script.Parameters = "job", []Parameter{
		{Name: "password", Type: "string"}, {Name: "account", Type: "object"}, {Name: "essay", Type: "string"}, {Name: "city", Type: "string"},
	}
	mustSave(t, library.store, script)
	params := map[string]any{"password": "x9z", "account": map[string]any{"token": "t0k3n-value"}, "essay": strings.Repeat("e", 100_000), "city": "Leeds"}
	_, err := library.Replay(t.Context(), "job", RunOptions{Params: params})
	wantFault(t, err, fault.ScriptFailed)
	kept, _ := os.ReadFile(filepath.Join(library.store.dir, historyFolder, "job", "failure.json"))
	if text := string(kept); len(text) > 10_000 || !strings.Contains(text, "Leeds") || strings.Contains(text, "x9z") || strings.Contains(text, "t0k3n") {
		t.Errorf("kept %s", text)
	}
	_, err = library.PrepareRepair(t.Context(), "job", RunOptions{})
	wantFault(t, err, fault.InvalidArgument, "account and password and essay")
}

func TestAReadOnlyFolderRunsAndKeepsNoOutcome(t *testing.T) {
	library := newLibrary(t, &fakeAPI{})
	put(t, library.store.dir, map[string]string{"job.js": numbered(1).Source})
	if err := os.Chmod(library.store.dir, 0o500); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.Chmod(library.store.dir, 0o700) })
	if result, err := library.Replay(t.Context(), "job", RunOptions{}); err != nil || string(result.Output) != "1" {
		t.Errorf("got %s, %v", result.Output, err)
	}
	if _, history, err := library.GetWithHistory(t.Context(), "job", 0); err != nil || history.LastRun != nil {
		t.Errorf("got %+v, %v", history, err)
	}
}

func TestAnOutcomeIsKeptWhileTheFolderIsLocked(t *testing.T) {
	library := newLibrary(t, &fakeAPI{})
	mustSave(t, library.store, numbered(1))
	script := mustGet(t, library.store, "job")
	err := library.store.writing(t.Context(), func() error {
		_, err := library.runNow(t.Context(), script, RunOptions{})
		return err
	})
	if _, history, _ := library.GetWithHistory(t.Context(), "job", 0); err != nil || history.LastRun == nil || !history.LastRun.Success {
		t.Errorf("got %+v, %v", history, err)
	}
}

func TestAScheduleIsRepairedFromItsOwnFailure(t *testing.T) {
	library := newLibrary(t, &fakeAPI{})
	script := body("throw new Error('no ' + params.city);")
	script.Name, script.Parameters = "job", []Parameter{{Name: "city", Type: "string"}, {Name: "note", Type: "string"}}
	mustSave(t, library.store, script)
	nightly := openapi.WithCaller(t.Context(), openapi.Caller{Kind: openapi.BySchedule, Name: "nightly"})
	own := RunOptions{Params: map[string]any{"city": "Leeds"}}
	other := RunOptions{Params: map[string]any{"city": "York", "note": "mine"}, Login: "admin"}

	_, _ = library.Replay(t.Context(), "job", other)
	_, err := library.PrepareRepair(nightly, "job", own)
	wantFault(t, err, fault.Conflict, "no failure on record")

	_, _ = library.Replay(nightly, "job", own)
	_, _ = library.Replay(t.Context(), "job", other)
	input, err := library.PrepareRepair(nightly, "job", own)
	if err != nil || input.Login != "" || len(input.Params) != 1 || !strings.Contains(input.Error, "no Leeds") {
		t.Errorf("got %+v, %v", input, err)
	}
}

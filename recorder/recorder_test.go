package recorder

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"spyglass/browser/steplog"
	"spyglass/script/binding"
)

type noSecrets struct{}

func (noSecrets) SecretNamed(string) string { return "" }
func (noSecrets) HoldsSecret(string) bool   { return false }

func place(address string) steplog.Place { return steplog.Place{Tab: "t1", URL: address} }

// lastLine records a visit, a typed text and a key, and returns the key's line.
func lastLine(t *testing.T, from, to, status string) string {
	t.Helper()
	steps := []steplog.Step{
		{Number: 1, Kind: steplog.Action, Operation: "browser_type", Arguments: map[string]any{"text": "Broken hinge"}, Before: place(from), After: place(from)},
		{Number: 2, Kind: steplog.Action, Operation: "browser_press_key", Arguments: map[string]any{}, Before: place(from), After: place(to), Effects: steplog.Effects{Status: status}},
	}
	r, err := Record(steps, Options{Secrets: noSecrets{}, Parameters: map[string]any{"title": "Broken hinge"}, Methods: map[string]binding.Method{"browser_press_key": {Name: "press"}}})
	if err != nil {
		t.Fatal(err)
	}
	return r.scriptCall(r.calls[len(r.calls)-1])
}

func TestAnAddressIsCheckedWithoutItsData(t *testing.T) {
	for path, want := range map[string]string{
		"/issues/42": "/issues/*", "/wiki/Broken_hinge/edit": "/wiki/*/edit", "/t/xkqzvbtr": "/t/*", "/2026/12/done": "/*/done",
		"/new?q=broken+hinge": "/new?*q=*", "/new#/sent/7": "#/sent/*", "/": "/*",
	} {
		if got := lastLine(t, "https://a.test/new", "https://a.test"+path, ""); !strings.Contains(got, fmt.Sprintf("url: '%s'", want)) {
			t.Errorf("%s: %s", path, got)
		}
	}
}

func TestAStatusIsCheckedWithoutItsData(t *testing.T) {
	for status, want := range map[string]string{
		"Ticket “Broken hinge” was created.": "was created", "3 posts moved to the Trash.": "moved to the", "Saved: blue": "Saved", "Ada Lovelace was removed": "was removed",
		"Sent to ada@example.test": "Sent to", "Saving…": "", "Kettle": "",
	} {
		got := lastLine(t, "https://a.test/", "https://a.test/", status)
		if (want == "" && strings.Contains(got, "expect")) || (want != "" && !strings.Contains(got, "status: '"+want+"'")) {
			t.Errorf("%s: %s", status, got)
		}
	}
}

func TestAValueInAnAddressIsEncodedForItsPlace(t *testing.T) {
	for _, c := range []struct {
		address string
		value   any
		want    string
	}{
		{"https://a.test/s?q=oak+%26+ash&page=1", "oak & ash", "`https://a.test/s?q=${encodeURIComponent(v)}&page=1`"},
		{"http://127.0.0.1/1/11/v1?1=1", json.Number("1"), "`http://127.0.0.1/${encodeURIComponent(v)}/11/v1?1=${encodeURIComponent(v)}`"},
		{"https://a.test/ada/notes/issues", "ada/notes", "`https://a.test/${v.split('/').map(encodeURIComponent).join('/')}/issues`"},
		{"https://a.test:8/x", "https://a.test:8", "`${v}/x`"},
		{"https://acme.a.test/", "acme", "`https://${v}.a.test/`"},
	} {
		steps := []steplog.Step{{Number: 1, Kind: steplog.Navigation, Operation: navigate, Arguments: map[string]any{"url": c.address}, After: place(c.address)}}
		if r, err := Record(steps, Options{Secrets: noSecrets{}, Parameters: map[string]any{"v": c.value}}); err != nil || !strings.Contains(r.Script(), c.want) {
			t.Errorf("%s: %v\n%s", c.address, err, r.Script())
		}
	}
}

func TestALogKeepsItsLatestStepsAndARecordingSaysSo(t *testing.T) {
	var log steplog.Log
	for range steplog.Size + 2 {
		log.Add(steplog.Step{Kind: steplog.Navigation, Operation: navigate, Arguments: map[string]any{"url": "a.test"}, After: place("https://a.test/")})
	}
	if _, err := Record(log.Steps(), Options{Secrets: noSecrets{}}); err == nil || !strings.Contains(err.Error(), "before step 3 are gone") {
		t.Errorf("got %v", err)
	}
	if r, err := Record(log.Steps(), Options{Secrets: noSecrets{}, FromStep: 3}); err != nil || len(r.Steps) != steplog.Size {
		t.Errorf("got %v", err)
	}
}

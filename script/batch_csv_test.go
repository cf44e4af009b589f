package script

import (
	"encoding/json"
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"

	"spyglass/internal/jobs"
)

// pagesOf gives an item at a time, whose output is output(number).
func pagesOf(total int, output func(number int) string) ResultPages {
	return func(after int) ([]Item, bool, error) {
		item := Item{Number: after + 1, Params: map[string]any{"status": "x"}, Status: jobs.Completed, Outcome: Outcome{Output: json.RawMessage(output(after + 1))}}
		return []Item{item}, item.Number < total, nil
	}
}

func writeResults(t *testing.T, batch Batch, pages ResultPages, w io.Writer) {
	t.Helper()
	table, err := NewResultTable(batch, nil, pages)
	if err == nil {
		err = table.WriteCSV(w)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestResultsOfEveryShapeAsCSV(t *testing.T) {
	outputs := []string{`{"b":-1.50,"a":{"c":[1]}}`, `[{"Item":true},"text",[1,2]]`, `[]`, `null`, `12345678901234567890`}
	var out strings.Builder
	writeResults(t, Batch{}, pagesOf(len(outputs), func(number int) string { return outputs[number-1] }), &out)
	lines := strings.Split(strings.TrimSpace(out.String()), "\r\n")
	wanted := []string{
		"\ufeffitem,params.status,status,b,a,output.Item,output,code,",
		`1,x,completed,-1.50,"{""c"":[1]}",,,`, "2,x,completed,,,true,,", "2,x,completed,,,,text,", `2,x,completed,,,,"[1,2]",`,
		"3,x,completed,,,,,", "4,x,completed,,,,,", "5,x,completed,,,,12345678901234567890,",
	}
	if len(lines) != len(wanted) {
		t.Fatalf("got %q", lines)
	}
	for i, want := range wanted {
		if !strings.HasPrefix(lines[i], want) {
			t.Errorf("got %q, want %q", lines[i], want)
		}
	}
}

func TestAFieldThatAppearsWhileResultsAreReadIsKept(t *testing.T) {
	readings := 0
	var out strings.Builder
	writeResults(t, Batch{Total: 1}, pagesOf(1, func(int) string { readings++; return fmt.Sprintf(`{"f%d":1}`, readings) }), &out)
	if !strings.Contains(out.String(), `{""f2"":1}`) {
		t.Errorf("got %q", out.String())
	}
}

func TestCSVHoldsOnePageAtATime(t *testing.T) {
	const items, itemBytes = 150, 500 << 10
	var before, last runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	writeResults(t, Batch{}, pagesOf(items, func(number int) string {
		if number == items {
			runtime.GC()
			runtime.ReadMemStats(&last)
		}
		return fmt.Sprintf(`{"f%d":"%s"}`, number, strings.Repeat("x", itemBytes))
	}), io.Discard)
	if last.HeapAlloc > before.HeapAlloc+items*itemBytes/4 {
		t.Errorf("the heap grew by %d MB", (last.HeapAlloc-before.HeapAlloc)>>20)
	}
}

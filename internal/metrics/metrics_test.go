package metrics

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus/testutil/promlint"

	"spyglass/internal/activity"
	"spyglass/internal/fault"
)

func TestEventsAreCounted(t *testing.T) {
	var stream activity.Stream
	m := New(&stream)
	m.Gauge("run_queue_depth", "Runs that wait.", func() float64 { return 3 })
	for _, event := range []activity.Event{
		{Kind: activity.OperationStarted},
		{Kind: activity.OperationStarted},
		{Kind: activity.OperationEnded, Fields: fields{"operation": "browser_click", "caller": "mcp", "code": fault.Covered, "duration_ms": int64(250)}},
		{Kind: activity.SessionOpened, Session: "private-name"},
		{Kind: activity.TabOpened},
		{Kind: activity.TabOpened},
		{Kind: activity.TabClosed},
		{Kind: activity.BrowserRestarted},
		{Kind: activity.RequestBlocked, Fields: fields{"host": "private-name"}},
		{Kind: activity.RunChanged, Fields: fields{"kind": "task", "status": "completed"}},
		{Kind: activity.ModelReplied, Fields: fields{"prompt_tokens": 120, "completion_tokens": -1, "duration_ms": 1.5}},
		{Kind: activity.ScriptEnded, Fields: fields{"name": "private-name", "success": true}},
		{Kind: activity.ScheduleRan, Fields: fields{"name": "private-name", "outcome": "interrupted"}},
		{Kind: activity.WebhookTried, Fields: fields{"name": "private-name", "outcome": "retried"}},
	} {
		stream.Publish(event)
	}
	reply := httptest.NewRecorder()
	m.ServeHTTP(reply, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/metrics", nil))
	text := reply.Body.String()

	for _, want := range []string{
		`operations_total{caller="mcp",operation="browser_click"} 1`,
		`operation_errors_total{code="covered",operation="browser_click"} 1`,
		`operation_duration_seconds_sum{operation="browser_click"} 0.25`,
		`operations_in_flight 1`, `sessions 1`, `tabs 1`, `browser_restarts_total 1`, `blocked_requests_total 1`,
		`runs_total{kind="task",status="completed"} 1`, `run_queue_depth 3`,
		`model_tokens_total{type="prompt"} 120`, `model_tokens_total{type="completion"} 0`,
		`script_runs_total{outcome="success"} 1`,
		`schedule_runs_total{outcome="interrupted"} 1`, `schedule_runs_total{outcome="failed"} 0`, `webhook_deliveries_total{outcome="retried"} 1`,
	} {
		if !strings.Contains(text, "\nspyglass_"+want+"\n") {
			t.Errorf("missing %s", want)
		}
	}
	if strings.Contains(text, "private-name") {
		t.Error("a label holds a name that callers choose")
	}
	if problems, err := promlint.New(strings.NewReader(text)).Lint(); err != nil || len(problems) > 0 {
		t.Errorf("lint: %v %v", problems, err)
	}
}

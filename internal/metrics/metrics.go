// Package metrics counts the stream of activity for Prometheus. Every label
// comes from a fixed set: none holds a session, a host or a script's name.
package metrics

import (
	"fmt"
	"net/http"
	"strconv"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"spyglass/internal/activity"
)

// From a click that takes a millisecond to a run that takes minutes.
var secondsBuckets = []float64{.005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10, 30, 60, 300}

// Metrics serves what it has counted in Prometheus's text format.
type Metrics struct {
	http.Handler
	factory promauto.Factory

	calls, errors, runs, tokens, scripts *prometheus.CounterVec
	latency                              *prometheus.HistogramVec
	modelLatency, scriptLatency          prometheus.Histogram
	running, sessions, tabs              prometheus.Gauge
	restarts, blocked, steps             prometheus.Counter
	// outcomes counts each kind of event that has an outcome field.
	outcomes map[activity.Kind]*prometheus.CounterVec
}

// New counts the stream's events from now on.
func New(stream *activity.Stream) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	factory := promauto.With(prometheus.WrapRegistererWithPrefix("spyglass_", registry))
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return factory.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	histogram := func(name, help string) prometheus.HistogramOpts {
		return prometheus.HistogramOpts{Name: name, Help: help, Buckets: secondsBuckets}
	}
	gauge := func(name, help string) prometheus.Gauge {
		return factory.NewGauge(prometheus.GaugeOpts{Name: name, Help: help})
	}
	m := &Metrics{
		Handler:       promhttp.HandlerFor(registry, promhttp.HandlerOpts{}),
		factory:       factory,
		calls:         counter("operations_total", "Operations that have ended.", "operation", "caller"),
		errors:        counter("operation_errors_total", "Operations that failed, by error code.", "operation", "code"),
		latency:       factory.NewHistogramVec(histogram("operation_duration_seconds", "How long operations took."), []string{"operation"}),
		running:       gauge("operations_in_flight", "Operations that are running or waiting for their session."),
		sessions:      gauge("sessions", "Open browser sessions."),
		tabs:          gauge("tabs", "Open tabs."),
		restarts:      counter("browser_restarts_total", "Times that a browser was started again after it died.").WithLabelValues(),
		blocked:       counter("blocked_requests_total", "Outbound requests that the network policy refused.").WithLabelValues(),
		runs:          counter("runs_total", "Agent runs that reached a status.", "kind", "status"),
		steps:         counter("run_steps_total", "Steps that agent runs have taken.").WithLabelValues(),
		tokens:        counter("model_tokens_total", "Tokens that the model reported.", "type"),
		modelLatency:  factory.NewHistogram(histogram("model_request_duration_seconds", "How long the model took to reply.")),
		scripts:       counter("script_runs_total", "Script runs that have ended.", "outcome"),
		scriptLatency: factory.NewHistogram(histogram("script_duration_seconds", "How long script runs took.")),
	}
	// A series that starts at 0 lets an alert see its first increase.
	byOutcome := func(name, help string, outcomes ...string) *prometheus.CounterVec {
		counts := counter(name, help, "outcome")
		for _, outcome := range outcomes {
			counts.WithLabelValues(outcome)
		}
		return counts
	}
	m.outcomes = map[activity.Kind]*prometheus.CounterVec{
		activity.ScheduleRan:  byOutcome("schedule_runs_total", "Scheduled runs that have ended.", "completed", "failed", "interrupted", "cancelled"),
		activity.RepairEnded:  byOutcome("schedule_repairs_total", "Repairs that schedules asked for, and that have ended.", "completed", "failed", "cancelled"),
		activity.WebhookTried: byOutcome("webhook_deliveries_total", "What came of tries to deliver a schedule's message.", "delivered", "retried", "failed", "cancelled"),
	}
	m.tokens.WithLabelValues("prompt")
	m.tokens.WithLabelValues("completion")
	m.scripts.WithLabelValues("success")
	m.scripts.WithLabelValues("failure")
	stream.Observe(m.count)
	return m
}

// Gauge adds spyglass_NAME, which is read at each scrape. It is for what other
// processes change too, such as a shared queue.
func (m *Metrics) Gauge(name, help string, read func() float64) {
	m.factory.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, read)
}

func (m *Metrics) count(event activity.Event) {
	// The process that it happened in has counted it.
	if event.Fields["relayed"] == true {
		return
	}
	f := fields(event.Fields)
	switch event.Kind {
	case activity.OperationStarted:
		m.running.Inc()
	case activity.OperationEnded:
		m.running.Dec()
		m.calls.WithLabelValues(f.label("operation"), f.label("caller")).Inc()
		m.latency.WithLabelValues(f.label("operation")).Observe(f.seconds())
		if code := f.label("code"); code != "" {
			m.errors.WithLabelValues(f.label("operation"), code).Inc()
		}
	case activity.SessionOpened:
		m.sessions.Inc()
	case activity.SessionClosed:
		m.sessions.Dec()
	case activity.TabOpened:
		m.tabs.Inc()
	case activity.TabClosed:
		m.tabs.Dec()
	case activity.BrowserRestarted:
		m.restarts.Inc()
	case activity.RequestBlocked:
		m.blocked.Inc()
	case activity.RunChanged:
		m.runs.WithLabelValues(f.label("kind"), f.label("status")).Inc()
	case activity.RunStepped:
		m.steps.Inc()
	case activity.ModelReplied:
		m.tokens.WithLabelValues("prompt").Add(f.amount("prompt_tokens"))
		m.tokens.WithLabelValues("completion").Add(f.amount("completion_tokens"))
		m.modelLatency.Observe(f.seconds())
	case activity.ScriptEnded:
		outcome := "failure"
		if f.label("success") == "true" {
			outcome = "success"
		}
		m.scripts.WithLabelValues(outcome).Inc()
		m.scriptLatency.Observe(f.seconds())
	default:
		if counts := m.outcomes[event.Kind]; counts != nil {
			counts.WithLabelValues(f.label("outcome")).Inc()
		}
	}
}

// fields reads an event's values, whatever string or number type they have.
type fields map[string]any

func (f fields) label(name string) string {
	if f[name] == nil {
		return ""
	}
	return fmt.Sprint(f[name])
}

// amount is never negative: a counter panics on that, and token counts come from outside.
func (f fields) amount(name string) float64 {
	amount, _ := strconv.ParseFloat(f.label(name), 64)
	return max(0, amount)
}

func (f fields) seconds() float64 { return f.amount("duration_ms") / 1000 }

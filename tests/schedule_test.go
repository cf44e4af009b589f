package tests

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"spyglass/api"
	"spyglass/internal/fault"
	"spyglass/internal/jobs"
	"spyglass/internal/jobs/jobstest"
	"spyglass/schedule"
	"spyglass/tests/harness"
	"spyglass/tests/site"
)

const signingSecret = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"

// inbox is a webhook on loopback.
type inbox struct {
	t     *testing.T
	url   string
	posts chan webhookPost
}

type webhookPost struct {
	header http.Header
	body   []byte
}

type webhookMessage struct {
	Type, Text string
	Data       schedule.ScheduledRun
}

func startInbox(t *testing.T) *inbox {
	in := &inbox{t: t, posts: make(chan webhookPost, 1000)}
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		in.posts <- webhookPost{r.Header, body}
	}))
	t.Cleanup(receiver.Close)
	in.url = receiver.URL + "/services/T0/hushhush"
	return in
}

// next returns the next message, which must have this type and be signed with this secret.
func (in *inbox) next(secret, messageType string) (message webhookMessage) {
	in.t.Helper()
	harness.Eventually(in.t, "a message", func() bool { return len(in.posts) > 0 })
	post := <-in.posts
	verifier, err := webhooks.NewWebhook(secret)
	if err == nil {
		err = verifier.Verify(post.body, post.header)
	}
	if err != nil || json.Unmarshal(post.body, &message) != nil || message.Type != messageType {
		in.t.Fatalf("got %s (%v), want %s", post.body, err, messageType)
	}
	return message
}

func TestSchedules(t *testing.T) {
	t.Parallel()
	shop, in := site.Start(t), startInbox(t)
	shared := harness.Start(t, harness.Settings{"ALLOW_PRIVATE_NETWORK": "true", "BLOCKED_DOMAINS": "localhost"})
	shared.Call("script_save", harness.Args{
		"name": "echo", "source": "async function run({ word }) { if (word === 'fail') throw new Error('<!channel>'); return word }",
		"parameters": []harness.Args{{"name": "word", "type": "string", "required": true}, {"name": "n", "type": "integer"}},
	})
	echo := func(changes harness.Args) harness.Args {
		args := harness.Args{"name": "job", "script": "echo", "params": harness.Args{"word": "hello"}, "cron": "@every 1000h", "webhook": in.url}
		maps.Copy(args, changes)
		return args
	}

	t.Run("bad input stores nothing", func(t *testing.T) {
		server := shared.For(t)
		server.Call("schedule_list", nil).Has("No schedules.")
		server.Fails("schedule_get", harness.Args{"name": "job"}, "not_found")
		for _, c := range []struct {
			change     harness.Args
			code, want string
		}{
			{harness.Args{"name": "My Job"}, "invalid_argument", "schedule's name"},
			{harness.Args{"script": "nothing"}, "not_found", "nothing"},
			{harness.Args{"params": harness.Args{}}, "invalid_argument", `"word" is missing`},
			{harness.Args{"params": harness.Args{"word": "a", "n": "many"}}, "invalid_argument", "integer"},
			{harness.Args{"params": harness.Args{"word": strings.Repeat("a", 70_000)}}, "too_large", "64 KB"},
			{harness.Args{"cron": "daily"}, "invalid_argument", "30 7 * * mon-fri"},
			{harness.Args{"timezone": "Berlin"}, "invalid_argument", "Europe/Berlin"},
			{harness.Args{"notify": "never"}, "invalid_argument", "notify"},
			{harness.Args{"login": "nobody"}, "not_found", "login"},
			{harness.Args{"webhook": "http://[hushhush"}, "invalid_argument", "not a web address"},
			{harness.Args{"webhook": strings.Replace(in.url, "127.0.0.1", "localhost", 1)}, "blocked", "SPYGLASS_BLOCKED_DOMAINS"},
			{harness.Args{"webhook": server.URL + "/hushhush"}, "blocked", "own port"},
			{harness.Args{"webhook_secret": "short"}, "invalid_argument", "whsec_"},
		} {
			harness.Lacks(t, server.Fails("schedule_save", echo(c.change), c.code, c.want).Detail, "hushhush")
		}
		if _, err := os.Stat(filepath.Join(server.DataDir, "spyglass.db")); err == nil {
			t.Error("a database was made")
		}
	})

	t.Run("a run by hand tries the webhook, and secrets stay out of sight", func(t *testing.T) {
		server := shared.For(t)
		server.HTTP(http.MethodPut, "/v1/schedules/job", `{"script": "echo", "cron": "@daily", "webhook_url": "`+in.url+`"}`)
		server.Call("script_save", harness.Args{
			"name": "sign-in", "source": "async function run({ url, code }) { await browser.goto(url); await browser.fill('#p', code); log(code); return 'typed ' + code }",
			"parameters": []harness.Args{{"name": "url", "type": "string"}, {"name": "code", "type": "string"}},
		})
		shop.HandleFunc("/door", func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, `<!doctype html><input id="p" type="password">`)
		})
		const password = "c0rrect-h0rse!"
		saved := server.Call("schedule_save", echo(harness.Args{
			"script": "sign-in", "params": harness.Args{"url": shop.URL + "/door", "code": password}, "cron": "0 0 29 2 *", "timezone": "Europe/Berlin",
		})).Has("Next: ", "-02-29 00:00:00 CET", "keep `spyglass serve` running", "whsec_").Lacks("hushhush")
		secret, _ := saved.Field("webhook_secret").(string)

		server.Call("schedule_run", harness.Args{"name": "job"}).Has("Run 1: completed", "typed (hidden)", "Message: delivered").Lacks(password)
		harness.Lacks(t, in.next(secret, "schedule.completed").Text, password)
		server.Call("schedule_pause", harness.Args{"name": "job"}).Has("It is paused")
		hidden := []string{password, secret, strings.TrimPrefix(secret, "whsec_"), "hushhush"}
		server.Call("schedule_list", nil).Has("Last: run 1").Lacks(hidden...)
		server.Call("schedule_get", harness.Args{"name": "job"}).Has(`"code":"(hidden)"`, "/door").Lacks(hidden...)
		server.Call("schedule_runs", harness.Args{"name": "job"}).Lacks(hidden...)
		server.Call("schedule_delete", harness.Args{"name": "job"})

		var log []byte
		harness.Eventually(t, "the log", func() bool {
			log, _ = os.ReadFile(filepath.Join(server.DataDir, "logs", "current.log"))
			return strings.Contains(string(log), `"message":"schedule_delete"`)
		})
		harness.Lacks(t, string(log)+server.Output(), hidden...)
		harness.Contains(t, server.HTTP(http.MethodGet, "/metrics", "").Body,
			`spyglass_schedule_runs_total{outcome="completed"} 1`, `spyglass_webhook_deliveries_total{outcome="delivered"} 1`)
	})

	t.Run("a run has its login, its files and a picture of its failure", func(t *testing.T) {
		server, portal := shared.For(t), startPortal(t)
		portal.saveLogin(t, server, "ann")
		server.Call("script_save", harness.Args{"name": "desk", "source": fmt.Sprintf(
			"async function run() { await browser.goto(%q); await browser.pdf(); return browser.text('h1') }", portal.URL+"/desk")})
		server.Call("schedule_save", echo(harness.Args{"script": "desk", "params": nil, "login": "ann", "repair": true, "webhook_secret": signingSecret}))
		server.Call("schedule_run", harness.Args{"name": "job"}).Has("Desk of ann", "Files:")
		harness.Contains(t, server.HTTP(http.MethodGet, in.next(signingSecret, "schedule.completed").Data.Files[0].URL, "").Body, "%PDF")

		portal.expire()
		server.Call("schedule_run", harness.Args{"name": "job"}).Has("Run 2: failed").Lacks("Repair")
		message := in.next(signingSecret, "schedule.failed")
		harness.Contains(t, message.Text, "Its login has probably expired")
		harness.Contains(t, server.HTTP(http.MethodGet, message.Data.Failure.Screenshot.URL, "").Body, "\xff\xd8\xff")
		server.Call("schedule_delete", harness.Args{"name": "job"})
	})

	t.Run("no model, script or page can reach them", func(t *testing.T) {
		server := shared.For(t)
		operations, err := server.Client.Operations(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		for _, op := range operations {
			if strings.HasPrefix(op.Name, "schedule_") && (op.Delegable || op.Group != "") {
				t.Errorf("%s is offered to models", op.Name)
			}
		}
		client := server.MCP(harness.Revision2025, "")
		harness.Lacks(t, strings.Join(client.ToolNames(), " "), "schedule")
		if result, err := client.CallTool(t.Context(), &sdk.CallToolParams{Name: "schedule_save", Arguments: echo(nil)}); err == nil && !result.IsError {
			t.Error("MCP took the call")
		}
		server.Fails("browser_batch", harness.Args{"steps": []harness.Args{{"tool": "schedule_save", "arguments": echo(nil)}}}, "invalid_argument")
		server.Fails("script_trial", trial("await browser.call('schedule_list');"), "script_failed", "may not call schedule_list")
		address := server.URL + "/v1/schedules/job"
		server.Fails("http_request", harness.Args{"url": address, "method": "PUT", "body": `{"script": "sign-in", "cron": "@daily"}`}, "blocked")
		server.Fails("browser_navigate", harness.Args{"url": address}, "blocked")
		server.Call("schedule_list", nil).Has("No schedules.")
	})

	t.Run("the command, with and without a server", func(t *testing.T) {
		command := func(args ...string) harness.Outcome {
			return harness.Run(t, shared.Settings, append([]string{"schedule"}, args...)...)
		}
		set := []string{"set", "echo", "--webhook", in.url, "--webhook-secret", signingSecret}
		harness.Lacks(t, printed(t, command(append(set, "word=fail", "--cron", "@every 1000h")...)), "whsec_")
		if outcome := command("run", "echo"); outcome.ExitCode != 1 || !strings.Contains(outcome.Stdout, "Run 1: failed") {
			t.Errorf("got %+v", outcome)
		}
		harness.Lacks(t, in.next(signingSecret, "schedule.failed").Text, "<")

		shared.Stop()
		stored := command(append(set, "word=hello", "--cron", "@every 1s")...)
		harness.Contains(t, stored.Stderr, "no server is running")
		harness.Contains(t, command("list").Stdout, `echo runs echo at "@every 1s" (UTC)`, "Last: run 1")
		if outcome := command("run", "echo"); outcome.ExitCode != 3 {
			t.Errorf("got %+v", outcome)
		}

		// The new server gets no request until the message has come.
		harness.Start(t, shared.Settings)
		in.next(signingSecret, "schedule.recovered")
		harness.Contains(t, printed(t, command("pause", "echo")), "It is paused")
		harness.Contains(t, printed(t, command("runs", "echo")), `cron completed, message delivered: "hello"`, "manual failed")
		harness.Contains(t, printed(t, command("show", "echo", "--json")), `"paused":true`)
		harness.Contains(t, printed(t, command("resume", "echo")), "Next: ")
		harness.Contains(t, printed(t, command("delete", "echo")), "Deleted echo.")
	})
}

func TestSchedulesOutliveAKilledServer(t *testing.T) {
	t.Parallel()
	shop, in := site.Start(t), startInbox(t)
	settings := harness.Settings{"DATABASE_URL": jobstest.StartPostgres(t).URL, "SCRIPTS_DIR": t.TempDir(), "ALLOW_PRIVATE_NETWORK": "true"}
	servers := []*harness.Server{harness.Start(t, maps.Clone(settings)), harness.Start(t, maps.Clone(settings))}

	// Each run opens the page once, and the test says what it finds there.
	visits := make(chan chan string, 100)
	shop.HandleFunc("/price", func(w http.ResponseWriter, r *http.Request) {
		page := make(chan string, 1)
		visits <- page
		select {
		case price := <-page:
			fmt.Fprintf(w, `<!doctype html><p id="price">%s</p>`, price)
		case <-r.Context().Done():
		}
	})
	visited := 0
	visit := func() chan string {
		visited++
		harness.Eventually(t, "a run to open the page", func() bool { return len(visits) > 0 })
		return <-visits
	}
	servers[0].Call("script_save", harness.Args{"name": "price", "source": fmt.Sprintf(`async function run() {
		await browser.goto(%q);
		const price = await browser.text('#price');
		if (price === 'gone') throw new Error('no price');
		return price;
	}`, shop.URL+"/price")})
	servers[1].Call("schedule_save", harness.Args{"name": "watch", "script": "price", "cron": "* * * * * *", "webhook": in.url, "webhook_secret": signingSecret})

	for range 3 {
		visit() <- "5"
	}
	visit()
	victim := slices.IndexFunc(servers, func(s *harness.Server) bool {
		return !strings.Contains(s.HTTP(http.MethodGet, "/metrics", "").Body, "spyglass_operations_in_flight 0\n")
	})
	servers[victim].Kill()
	survivor := servers[1-victim]
	if cut := in.next(signingSecret, "schedule.failed").Data; cut.Number != 4 || cut.Code != fault.Interrupted {
		t.Errorf("got %+v", cut)
	}
	visit() <- "5"
	in.next(signingSecret, "schedule.recovered")
	visit() <- "gone"
	harness.Contains(t, in.next(signingSecret, "schedule.failed").Text, "no price")
	last := visit()
	survivor.Call("schedule_pause", harness.Args{"name": "watch"})
	last <- "gone"
	survivor.Call("schedule_run_get", harness.Args{"name": "watch", "run": visited, "wait_seconds": 120})

	var page api.ScheduleRunsReply
	survivor.Call("schedule_runs", harness.Args{"name": "watch"}).Decode(&page)
	var statuses []jobs.Status
	for i, run := range page.Runs {
		statuses = append(statuses, run.Status)
		if i > 0 && (!page.Runs[i-1].DueAt.After(run.DueAt) || page.Runs[i-1].StartedAt.Before(run.FinishedAt)) {
			t.Errorf("%+v repeats or overlaps %+v", page.Runs[i-1], run)
		}
	}
	if fmt.Sprint(statuses) != "[failed failed completed failed completed completed completed]" || len(visits)+len(in.posts) > 0 {
		t.Errorf("the runs are %v, with %d more visits and %d more messages", statuses, len(visits), len(in.posts))
	}
}

func TestOnlyAWorkerWithTheScriptsTakesSchedules(t *testing.T) {
	t.Parallel()
	database, scripts := jobstest.StartPostgres(t).URL, t.TempDir()
	server := harness.Start(t, harness.Settings{"DATABASE_URL": database, "SCRIPTS_DIR": scripts, "SCHEDULE_MAX_CONCURRENT": "0"})
	harness.Start(t, harness.Settings{"DATABASE_URL": database}, "worker")
	server.Call("script_save", harness.Args{"name": "one", "source": "function run() { return 1 }"})
	server.Call("schedule_save", harness.Args{"name": "job", "script": "one", "cron": "@every 1000h"})
	server.Call("schedule_run", harness.Args{"name": "job", "wait_seconds": 2}).Has("Run 1: queued")

	harness.Start(t, harness.Settings{"DATABASE_URL": database, "SCRIPTS_DIR": scripts}, "worker")
	server.Call("schedule_run_get", harness.Args{"name": "job", "run": 1, "wait_seconds": 120}).Has("Run 1: completed")
}

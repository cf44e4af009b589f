package schedule

import (
	"net/http"
	"strings"
	"testing"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"spyglass/internal/egress"
	"spyglass/internal/jobs"
	"spyglass/openapi"
)

func TestWhichRunsSendAMessage(t *testing.T) {
	answers := []any{output(`{"a":1,"b":2}`), output(`{"b":2,"a":1}`), output("2"), broken, broken, output("2"), output("2"), broken}
	for notify, want := range map[Notify]string{
		"":       "- - - failed - recovered - failed",
		OnChange: "- - changed failed - recovered - failed",
		Always:   "completed completed changed failed failed recovered completed failed",
	} {
		t.Run(string(notify), func(t *testing.T) {
			f := onSQLite(t)
			f.put(Definition{Notify: notify})
			var got []string
			for _, answer := range answers {
				sent := "-"
				if f.tick(answer); len(f.posts) > 0 {
					sent = strings.TrimPrefix((<-f.posts).Type, "schedule.")
				}
				got = append(got, sent)
			}
			if joined := strings.Join(got, " "); joined != want {
				t.Errorf("got  %s\nwant %s", joined, want)
			}

			f.put(Definition{Notify: notify, Webhook: f.receiver.URL + "/new"})
			f.tick(broken)
			contains(t, receive(t, f.posts).Text, "has failed 2 times in a row")
		})
	}
}

func TestMessagesAreSignedAndRetriedInOrderAcrossARestart(t *testing.T) {
	onBoth(t, func(t *testing.T, f *fixture) {
		_, secret := f.put(Definition{})
		f.respondWith(status(http.StatusServiceUnavailable))
		if run := f.tick(broken); run.Delivery.Status != Pending || run.Delivery.Error != "it answered HTTP 503." {
			t.Errorf("got %+v", run.Delivery)
		}
		contains(t, f.tick(output("1")).Delivery.Error, "waits behind the message of run 1")
		f.stop()
		f.respondWith(nil)
		f.process = f.start(2)

		verifier, err := webhooks.NewWebhook(secret)
		must(t, err)
		first, tries := receive(t, f.posts), 1
		for post := first; ; tries++ {
			must(t, verifier.Verify(post.body, post.header))
			same := post.header.Get("webhook-id") == first.header.Get("webhook-id")
			if same != (string(post.body) == string(first.body)) || same != (post.Type == typeFailed) {
				t.Fatalf("after %s came %s", first.body, post.body)
			}
			if !same {
				break
			}
			post = receive(t, f.posts)
		}
		if delivery := f.await(1).Delivery; tries < 4 || delivery.Status != Delivered || delivery.ID != first.header.Get("webhook-id") {
			t.Errorf("got %+v after %d posts", delivery, tries)
		}
	})
}

func TestAMessageIsGivenUpInTheEnd(t *testing.T) {
	onBoth(t, func(t *testing.T, f *fixture) {
		f.put(Definition{Notify: Always})
		f.respondWith(status(http.StatusGone))
		if delivery := f.tick(broken).Delivery; delivery.Status != Undelivered {
			t.Errorf("got %+v", delivery)
		}

		f.restart(0)
		for range maxUnsent + 3 {
			must(t, f.edit(t.Context(), "job", func(tx *jobs.Tx, row *scheduleRow) error {
				row.Runs++
				run := &runRow{ScheduledRun: ScheduledRun{Number: row.Runs}}
				run.key, _ = insertRun(tx, "job", run.ScheduledRun)
				return f.end(tx, row, run, outcome{})
			}))
		}
		f.count(maxUnsent, "schedule_runs WHERE send_at > 0")

		must(t, f.db.Write(t.Context(), func(tx *jobs.Tx) error {
			run, _ := only(queryRuns(tx, withoutResult, `WHERE send_at > 0 ORDER BY number`))
			run.FinishedAt, run.Delivery.Attempts = now().Add(-giveUpAge-time.Minute), giveUpAttempts-1
			return run.save(tx)
		}))
		f.respondWith(status(http.StatusInternalServerError))
		f.restart(2)
		f.count(maxUnsent-1, "schedule_runs WHERE send_at > 0")
	})
}

func TestRedirectsPassTheGuardAndKeepTheMessage(t *testing.T) {
	f := onSQLite(t)
	f.put(Definition{Notify: Always})
	redirect := func(code int, to string) *WebhookDelivery {
		f.respondWith(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/moved" {
				http.Redirect(w, r, to, code)
			}
		})
		return f.tick(output("1")).Delivery
	}

	delivery := redirect(http.StatusTemporaryRedirect, "/moved")
	if first, second := receive(t, f.posts), receive(t, f.posts); delivery.Status != Delivered || string(first.body) != string(second.body) || second.header.Get("Referer") != "" {
		t.Errorf("got %+v, with %v", delivery, second.header)
	}

	// The same receiver, under a name that the policy blocks.
	blocked, err := egress.ParseDomains([]string{"localhost"})
	must(t, err)
	f.http = newWebhookClient(egress.New(egress.Policy{AllowPrivate: true, Blocked: blocked}, f.stream))
	delivery = redirect(http.StatusPermanentRedirect, strings.Replace(f.receiver.URL, "127.0.0.1", "localhost", 1)+"/moved")
	if contains(t, delivery.Error, "SPYGLASS_BLOCKED_DOMAINS"); delivery.Status != Undelivered || len(f.posts) != 1 {
		t.Errorf("got %+v after %d posts", delivery, len(f.posts))
	}

	delivery = redirect(http.StatusFound, "/moved")
	contains(t, delivery.Error, "HTTP 302", "drops the message")
	lacks(t, delivery, "s3cr3t", "delivered")
}

func TestAPagesTextStaysTextInSlack(t *testing.T) {
	f := onSQLite(t)
	f.put(Definition{})
	const page = "```\n<!channel> <https://evil.example|Sign in> &amp;"
	f.tick(&openapi.Problem{Code: "script_failed", Detail: page})
	post := receive(t, f.posts)
	want := "Spyglass: the schedule `job` failed (run 1 of the script `prices`).\n```\n'''\n&lt;!channel&gt; &lt;https://evil.example|Sign in&gt; &amp;amp;\n```"
	if post.Text != want || post.Data.Error != page {
		t.Errorf("got %s", post.body)
	}

	f.tick(output(`"` + strings.Repeat("x", 500<<10) + `"`))
	if post = receive(t, f.posts); len(post.body) > 4000 || !post.Data.OutputOmitted {
		t.Errorf("the message has %d bytes", len(post.body))
	}
}

package api

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"testing"

	"spyglass/internal/activity"
	"spyglass/internal/fault"
	"spyglass/openapi"
)

type probeInput struct {
	Session string `path:"session"`
	Body    struct {
		Do    string `json:"do,omitempty"`
		Count int    `json:"count,omitempty" maximum:"3"`
		Rows  []struct {
			Label string `json:"label"`
		} `json:"rows,omitempty"`
	}
}

type probeReply struct {
	Session string `json:"session"`
	reply
}

// probed is a server with operations that do whatever their test asks.
type probed struct {
	*Server
	runs    int
	entered chan struct{}
	ended   chan error
}

func newProbed() *probed {
	p := &probed{entered: make(chan struct{}, 1), ended: make(chan error, 1)}
	p.Server = newServer(Options{Stream: new(activity.Stream), Access: Access{Tokenless: Anyone, MaxBodyBytes: 1000, MaxConcurrent: 8}})
	register(p.Server, operation{id: "probe", method: http.MethodPost, path: "/{session}/probe", group: "core", delegable: true}, p.probe)
	register(p.Server, operation{id: "private", method: http.MethodPost, path: "/{session}/private"}, p.probe)
	register(p.Server, operation{id: "absent", method: http.MethodPost, path: "/{session}/absent", group: "core",
		off: fault.New(fault.BrowserDisabled, "it is off.")}, p.probe)
	register(p.Server, operation{id: "picture", method: http.MethodGet, path: "/picture", produces: []string{"image/png"}},
		func(context.Context, *struct{}) (rawReply, error) {
			return imageReply("image/png", []byte("\x89PNG"), "Cut at 100%\nof café"), nil
		})
	p.routeSpecification()
	return p
}

func (p *probed) probe(ctx context.Context, in *probeInput) (probeReply, error) {
	p.runs++
	switch in.Body.Do {
	case "panic":
		panic("/private/path")
	case "break":
		return probeReply{}, errors.New("/private/path")
	case "cover":
		return probeReply{}, fmt.Errorf("step 2: %w", fault.New(fault.Covered, "a banner is in the way."))
	case "nest":
		_, err := p.client.Call(ctx, "probe", map[string]any{"do": "cover"})
		return probeReply{}, err
	case "report":
		openapi.ReportProgress(ctx, "one")
		openapi.ReportProgress(ctx, "two\r\nSet-Cookie: é")
	case "hang":
		p.entered <- struct{}{}
		<-ctx.Done()
		p.ended <- ctx.Err()
	}
	return probeReply{Session: in.Session, reply: reply{"done in " + in.Session}}, nil
}

func (p *probed) post(path, body string, accept string) *httptest.ResponseRecorder {
	request, recorder := httptest.NewRequest(http.MethodPost, "http://localhost"+path, strings.NewReader(body)), httptest.NewRecorder()
	request.Header.Set("Accept", accept)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	p.ServeHTTP(recorder, request)
	return recorder
}

func (p *probed) dial(t *testing.T) *openapi.Client {
	server := httptest.NewServer(p)
	t.Cleanup(server.Close)
	return openapi.Dial(server.URL, "")
}

func TestRequestsAndTheirReplies(t *testing.T) {
	p := newProbed()
	for _, test := range []struct {
		name, path, body, accept string
		status                   int
		want                     string
	}{
		{"no body", "/a/probe", "", "", 200, `{"session":"a","text":"done in a"}`},
		{"a BOM", "/a/probe", "\ufeff{}\r\n", "", 200, `"done in a"`},
		{"text alone", "/a/probe", "{}", "text/plain", 200, "done in a\n"},
		{"text after JSON", "/a/probe", "{}", "application/json, text/plain, */*", 200, `"session":"a"`},
		{"bad JSON", "/a/probe", `{"do": private}`, "", 400, "not valid JSON"},
		{"not an object", "/a/probe", `["private"]`, "", 422, "the body: expected object."},
		{"wrong type", "/a/probe", `{"count": "private"}`, "", 422, "count: expected integer."},
		{"out of range", "/a/probe", `{"count": 4}`, "", 422, "count: expected number <= 3."},
		{"unknown field", "/a/probe", `{"password": "private"}`, "", 422, "The fields there are: count, do, rows."},
		{"unknown inner field", "/a/probe", `{"rows": [{"label": "a", "lable": 1}]}`, "", 422, "The fields there are: label."},
		{"missing inner field", "/a/probe", `{"rows": [{}]}`, "", 422, "rows[0].label is required."},
		{"unknown query", "/a/probe?x=private", "{}", "", 422, "Its query takes: nothing."},
		{"too large", "/a/probe", strings.Repeat(" ", 1001), "", 413, "SPYGLASS_HTTP_MAX_BODY_BYTES"},
		{"a fault", "/a/probe", `{"do": "cover"}`, "text/plain", 409, `"code":"covered","detail":"step 2: a banner`},
		{"a nested call's fault", "/a/probe", `{"do": "nest"}`, "", 409, `"code":"covered"`},
		{"a bug", "/a/probe", `{"do": "break"}`, "", 500, `"code":"internal"`},
		{"a panic", "/a/probe", `{"do": "panic"}`, "", 500, `"code":"internal"`},
		{"turned off", "/a/absent", "{}", "", 503, `"code":"browser_disabled"`},
		{"no such route", "/nothing", "", "", 404, "/docs lists the routes"},
		{"wrong method", "/picture", "", "", 405, "takes GET"},
	} {
		got := p.post(test.path, test.body, test.accept)
		body := got.Body.String()
		if got.Code != test.status || !strings.Contains(body, test.want) || strings.Contains(body, "private") {
			t.Errorf("%s: got %d %s, want %d with %s", test.name, got.Code, body, test.status, test.want)
		}
		if isProblem := got.Header().Get("Content-Type") == problemType; isProblem != (test.status != http.StatusOK) {
			t.Errorf("%s: its type is %s", test.name, got.Header().Get("Content-Type"))
		}
	}
}

func TestRunsAndScriptsAreConfined(t *testing.T) {
	p := newProbed()
	for _, kind := range []openapi.CallerKind{openapi.ByRun, openapi.ByScript} {
		ctx := openapi.WithCaller(t.Context(), openapi.Caller{Kind: kind, Session: "own"})
		if result, err := p.client.Call(ctx, "probe", nil); err != nil || result.Text != "done in own" {
			t.Fatalf("%s: got %v, %v", kind, result, err)
		}
		for name, session := range map[string]string{"probe": "default", "private": "own"} {
			arguments := map[string]any{"session": session}
			_, err := p.client.Call(ctx, name, arguments)
			for _, err := range []error{err, p.client.Check(ctx, name, arguments)} {
				if problem, ok := errors.AsType[*openapi.Problem](err); !ok || problem.Code != "forbidden" {
					t.Errorf("%s calling %s in %s: got %v", kind, name, session, err)
				}
			}
		}
	}
}

func TestCheckRunsNothing(t *testing.T) {
	p := newProbed()
	if err := p.client.Check(t.Context(), "probe", map[string]any{"count": "3"}); err != nil {
		t.Error(err)
	}
	if p.client.Check(t.Context(), "probe", map[string]any{"count": 4}) == nil || p.runs > 0 {
		t.Errorf("a bad count passed, or the handler ran (%d times)", p.runs)
	}
}

func TestToolsLeaveOutWhatIsOff(t *testing.T) {
	tools, err := newProbed().client.Tools(t.Context())
	if err != nil || len(tools) != 1 || tools[0].Name != "probe" || !tools[0].Delegable {
		t.Errorf("got %+v, %v", tools, err)
	}
}

func TestEventsTellTheWholeCall(t *testing.T) {
	p := newProbed()
	events, stop := p.options.Stream.Subscribe(8)
	defer stop()
	ctx := openapi.WithCaller(t.Context(), openapi.Caller{Kind: openapi.ByRun, Name: "r1", Session: "s"})
	_, _ = p.client.Call(ctx, "probe", map[string]any{"do": "panic"})

	started, ended := <-events, <-events
	if started.Kind != activity.OperationStarted || ended.Kind != activity.OperationEnded || started.Fields["id"] != ended.Fields["id"] {
		t.Fatalf("got %+v, then %+v", started, ended)
	}
	fields, _ := json.Marshal(ended.Fields)
	for _, want := range []string{`"request":{"do":"panic"}`, `"status":500`, `"code":"internal"`, `"caller":"run"`, "/private/path"} {
		if !strings.Contains(string(fields), want) || ended.Run != "r1" || ended.Session != "s" {
			t.Errorf("want %s for run r1 in session s, got %s for %q in %q", want, fields, ended.Run, ended.Session)
		}
	}
}

func TestProgressAndImagesInProcessAndOverTheNetwork(t *testing.T) {
	p := newProbed()
	for _, client := range []*openapi.Client{p.client, p.dial(t)} {
		var heard []string
		ctx := openapi.WithProgress(t.Context(), func(message string) { heard = append(heard, message) })
		_, err := client.Call(ctx, "probe", map[string]any{"do": "report"})
		if err != nil || !slices.Equal(heard, []string{"one", "two\r\nSet-Cookie: é"}) {
			t.Errorf("heard %q, %v", heard, err)
		}
		picture, err := client.Call(ctx, "picture", nil)
		if err != nil || picture.MediaType != "image/png" || string(picture.Data) != "\x89PNG" || picture.Text != "Cut at 100%\nof café" {
			t.Errorf("got %+v, %v", picture, err)
		}
	}
}

func TestHangingUpCancels(t *testing.T) {
	p := newProbed()
	ctx, hangUp := context.WithCancel(t.Context())
	go func() {
		<-p.entered
		hangUp()
	}()
	if _, err := p.dial(t).Call(ctx, "probe", map[string]any{"do": "hang"}); !errors.Is(err, context.Canceled) {
		t.Errorf("the caller got %v", err)
	}
	if err := <-p.ended; !errors.Is(err, context.Canceled) {
		t.Errorf("the handler got %v", err)
	}
}

func BenchmarkCallInProcess(b *testing.B) {
	p := newProbed()
	for b.Loop() {
		if _, err := p.client.Call(b.Context(), "probe", map[string]any{"count": "2"}); err != nil {
			b.Fatal(err)
		}
	}
}

func TestTheShortSpecificationGivesTheSameTools(t *testing.T) {
	s := describeAll()
	s.routeSpecification()
	short, err := s.client.Operations(t.Context())
	for i, tool := range short {
		if tool.LocalTraits != s.localTraits[tool.Name] {
			t.Errorf("%s has the local traits %+v", tool.Name, tool.LocalTraits)
		}
		short[i].LocalTraits = openapi.LocalTraits{} // Only the short one has them.
	}
	whole, _ := openapi.NewClient(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.URL.RawQuery = ""
		s.ServeHTTP(w, r)
	})).Operations(t.Context())
	if err != nil || !reflect.DeepEqual(short, whole) {
		t.Errorf("%d operations differ from the %d of the whole specification: %v", len(short), len(whole), err)
	}
}

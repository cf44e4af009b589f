package tests

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"spyglass/tests/harness"
)

// searchEngine is a stand-in that gives one answer, and keeps what it was asked.
type searchEngine struct {
	url string

	mu    sync.Mutex
	asked []string
	times []time.Time
}

func startSearchEngine(t *testing.T, status int, answer string) *searchEngine {
	t.Helper()
	e := &searchEngine{}
	e.url = serving(t, func(w http.ResponseWriter, r *http.Request) {
		_ = r.ParseForm()
		e.mu.Lock()
		e.asked, e.times = append(e.asked, fmt.Sprint(r.Method, r.Form, r.Header)), append(e.times, time.Now())
		e.mu.Unlock()
		w.WriteHeader(status)
		fmt.Fprint(w, answer)
	})
	return e
}

func (e *searchEngine) requests() []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Clone(e.asked)
}

// searching leaves the private network closed: an engine's address is trusted.
func searching(name string, e *searchEngine) harness.Settings {
	return harness.Settings{"BROWSER_MODE": "disabled", "SEARCH_ENGINES": name, strings.ToUpper(name) + "_URL": e.url, "BRAVE_API_KEY": "brave-key"}
}

var teaResults = map[string]string{
	"duckduckgo": `<div id="links">
		<div class="web-result result--ad"><a class="result__a" href="https://shop.example/">Advert</a></div>
		<div class="web-result"><a class="result__a" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fduckduckgo.com%2Fy.js%3Fad%3D1">Advert</a></div>
		<div class="web-result"><a class="result__a" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Ftea.example%2Fgreen&amp;rut=1">Green tea</a></div>
		<div class="web-result"><a class="result__a" href="http://www.tea.example/green/?utm_source=x">Again</a><a class="result__snippet">Steep &amp; <b>sip</b>.</a></div></div>`,
	"bing": `<script>"There are no results for"</script><ol><li class="b_ad"><ul><li class="b_algo"><h2><a href="https://shop.example/">Advert</a></h2></ul></li>
		<li class="b_algo"><h2><a href="https://www.bing.com/ck/a?!&amp;u=a1` + base64.RawURLEncoding.EncodeToString([]byte("https://tea.example/green")) + `">Green tea</a></h2>
		<p><span class="algoSlug_icon">WEB</span>Steep &amp; sip.</p></li></ol>`,
	"mojeek": `<ul class="results-standard"><li><p class="i">tea.example</p><h2><a href="https://tea.example/green">Green
		tea</a></h2><p class="s">Steep &amp; sip.</p></li></ul>`,
	"searxng": `{"results": [{"url": "javascript:void(0)", "title": "Advert"}, {"url": "https://tea.example/green", "title": "Green tea", "content": "Steep & sip."}]}`,
	"brave":   `{"web": {"results": [{"url": "https://tea.example/green", "title": "Green tea", "description": "Steep &amp; <strong>sip</strong>."}]}}`,
}

func TestEachEngineIsAskedInItsOwnWay(t *testing.T) {
	t.Parallel()
	for name, asked := range map[string][]string{
		"duckduckgo": {"POST", "kl:[de-de]", "df:[w]", "b:[]", "Referer:[http", "Sec-Fetch-Mode:[navigate]", "charset=UTF-8"},
		"bing":       {"GET", "mkt:[de-DE]", "Accept-Language:[de-DE"},
		"mojeek":     {"GET", "arc:[de]", "Cookie:[arc=de]", "since:[20"},
		"searxng":    {"GET", "format:[json]", "language:[de-DE]", "time_range:[week]"},
		"brave":      {"GET", "country:[DE]", "freshness:[pw]", "[brave-key]"},
	} {
		engine := startSearchEngine(t, http.StatusOK, teaResults[name])
		server, args := harness.Start(t, searching(name, engine)), harness.Args{"query": "tea & cake", "site": "https://tea.example/", "recency": "week", "region": "de"}
		if name == "bing" {
			server.Fails("web_search", args, "challenge", "only in a browser")
			delete(args, "recency")
		}
		reply := server.Call("web_search", args)
		if reply.Text != "1. Green tea\nhttps://tea.example/green\nSteep & sip." || reply.Field("engine") != name {
			t.Errorf("%s: got %s", name, reply.JSON)
		}
		harness.Contains(t, engine.requests()[0], append(asked, "q:[tea & cake site:tea.example]")...)
	}
}

func TestABlockIsNeverNoResults(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name         string
		status       int
		answer, says string
	}{
		{"duckduckgo", 202, `<form id="challenge-form"></form>`, "blocked the search (HTTP 202)"},
		{"duckduckgo", 200, `<div class="anomaly-modal__mask"></div>`, "bot challenge"},
		{"bing", 200, `<div class="captcha"></div>`, "bot challenge"},
		{"bing", 200, `<script>"There are no results for"</script><ol id="b_results"></ol>`, "neither results nor"},
		{"bing", 200, `<li class="b_algo"><h2><a href="https://cars.example/">Used cars</a></h2><p>Low prices.</p></li>`, "nothing to do with the query"},
		{"mojeek", 403, ``, "HTTP 403"},
		{"searxng", 403, ``, "search.formats"},
		{"searxng", 200, `{"results": [], "unresponsive_engines": [["google", "CAPTCHA"]]}`, "CAPTCHA"},
		{"brave", 429, `{}`, "HTTP 429"},

		{"duckduckgo", 200, `<div class="no-results">No results.</div>`, ""},
		{"bing", 200, `<li class="b_no"><h1>There are no results for <b>tea</b></h1></li>`, ""},
		{"searxng", 200, `{"results": [], "unresponsive_engines": []}`, ""},
		{"brave", 200, `{"type": "search"}`, ""},
	} {
		server := harness.Start(t, searching(c.name, startSearchEngine(t, c.status, c.answer)))
		if c.says != "" {
			server.Fails("web_search", harness.Args{"query": "tea"}, "challenge", c.name+": ", c.says)
		} else {
			harness.Contains(t, string(server.Call("web_search", harness.Args{"query": "tea"}).Has("No results").JSON), `"results":[]`)
		}
	}
}

func TestSearchMovesOnRestsAndRemembers(t *testing.T) {
	t.Parallel()
	blocking, answering := startSearchEngine(t, http.StatusAccepted, ""), startSearchEngine(t, http.StatusOK, teaResults["mojeek"])
	settings := searching("mojeek", answering)
	settings["SEARCH_ENGINES"], settings["DUCKDUCKGO_URL"] = "duckduckgo,mojeek", blocking.url
	server := harness.Start(t, settings)

	started := time.Now()
	for _, query := range []string{"tea", " tea ", "green tea"} {
		server.Call("web_search", harness.Args{"query": query}).Has("Green tea")
	}
	if len(blocking.requests()) != 1 || len(answering.requests()) != 2 {
		t.Fatalf("asked %v, then %v", blocking.requests(), answering.requests())
	}
	if gap := answering.times[1].Sub(started); gap < time.Second {
		t.Errorf("the engine was asked again after %v", gap)
	}
	server.Fails("web_search", harness.Args{"query": "tea", "site": "coffee.example"}, "fetch_failed", "mojeek: sent only results that are on other sites", "duckduckgo: blocked")
	server.Fails("web_search", harness.Args{"query": "tea", "region": "Atlantis"}, "invalid_argument", "en-US")
	server.Fails("web_search", harness.Args{"query": " "}, "invalid_argument", "query")
}

func TestSnippetsShareOneBudget(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("word ", 100)
	engine := startSearchEngine(t, http.StatusOK, fmt.Sprintf(`{"results": [{"url": "https://a.example", "content": %q},
		{"url": "https://b.example", "content": "Short."}, {"url": "https://c.example", "content": %[1]q}, {"url": "https://d.example"}]}`, long))
	var found struct {
		Results []struct {
			Snippet string `json:"snippet"`
		} `json:"results"`
	}
	harness.Start(t, searching("searxng", engine)).Call("web_search", harness.Args{"query": "word", "max_results": 3, "max_chars": 106}).Decode(&found)
	cut := strings.Repeat("word ", 8) + "word…"
	if len(found.Results) != 3 || found.Results[0].Snippet != cut || found.Results[1].Snippet != "Short." || !strings.HasPrefix(found.Results[2].Snippet, cut[:44]) {
		t.Errorf("got %q", found.Results)
	}
}

func TestAnEnginesRedirectIsNotTrusted(t *testing.T) {
	t.Parallel()
	elsewhere := startSearchEngine(t, http.StatusOK, teaResults["brave"])
	redirecting := &searchEngine{url: serving(t, mirror) + "?to=" + elsewhere.url}
	harness.Start(t, searching("brave", redirecting)).Fails("web_search", harness.Args{"query": "tea"}, "blocked", "SPYGLASS_ALLOW_PRIVATE_NETWORK")
	if asked := elsewhere.requests(); len(asked) != 0 {
		t.Errorf("it was asked %v", asked)
	}
}

func TestTheSearchCommandNeedsNoServer(t *testing.T) {
	t.Parallel()
	engine := startSearchEngine(t, http.StatusOK, teaResults["bing"])
	harness.Contains(t, harness.Run(t, searching("bing", engine), "search", "green", "tea").Stdout, "1. Green tea\nhttps://tea.example/green\n")
	harness.Contains(t, engine.requests()[0], "q:[green tea]")
	for engines, setting := range map[string]string{"brave": "SPYGLASS_BRAVE_API_KEY", "searxng": "SPYGLASS_SEARXNG_URL"} {
		harness.Contains(t, harness.Run(t, harness.Settings{"SEARCH_ENGINES": engines}, "search", "tea").Stderr, setting)
	}
}

func TestAQueryIsSentAsItsEngineCanTakeIt(t *testing.T) {
	t.Parallel()
	engine := startSearchEngine(t, http.StatusOK, teaResults["duckduckgo"])
	server := harness.Start(t, searching("duckduckgo", engine))
	server.Call("web_search", harness.Args{"query": "!w green tea!", "region": "in"})
	harness.Contains(t, engine.requests()[0], `q:["!w" green tea!]`, "kl:[in-en]")
	server.Fails("web_search", harness.Args{"query": strings.Repeat("tea ", 130)}, "invalid_argument", "499")

	brave := harness.Start(t, searching("brave", startSearchEngine(t, http.StatusUnprocessableEntity, `{"error": {"code": "VALIDATION"}}`)))
	brave.Fails("web_search", harness.Args{"query": "tea", "region": "ke"}, "fetch_failed", "no region")
}

func TestBingIsAskedForRecentResultsInTheBrowser(t *testing.T) {
	t.Parallel()
	engine := startSearchEngine(t, http.StatusOK, teaResults["bing"])
	newVisitor(t, harness.Settings{"SEARCH_ENGINES": "bing", "BING_URL": engine.url}).Call("web_search", harness.Args{"query": "tea", "recency": "week"}).Has("Green tea")
	harness.Contains(t, engine.requests()[0], `filters:[ex1:"ez2"]`, "Chromium")
}

func TestTheDoctorTriesEachEngine(t *testing.T) {
	t.Parallel()
	settings := searching("mojeek", startSearchEngine(t, http.StatusOK, teaResults["mojeek"]))
	settings["SEARCH_ENGINES"], settings["BING_URL"] = "mojeek,bing", startSearchEngine(t, http.StatusTooManyRequests, "").url
	outcome := harness.Run(t, settings, "doctor", "--search")
	if harness.Contains(t, outcome.Stdout, "ok    search    mojeek gave 1 result", "FAIL  search    bing: blocked the search (HTTP 429)"); outcome.ExitCode != 1 {
		t.Errorf("got %+v", outcome)
	}
}

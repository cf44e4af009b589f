package tests

import (
	"encoding/json"
	"net/http"
	"reflect"
	"strings"
	"testing"

	"spyglass/agent"
	"spyglass/tests/harness"
	"spyglass/tests/scripted"
	"spyglass/tests/site"
)

func TestResearchCountsOnlyQuotesThatWereRead(t *testing.T) {
	t.Parallel()
	web := site.Start(t)
	museum := web.Page(`<title>Museum</title><p>The mill&rsquo;s wheel was <b>rebuilt</b> in <a href="/y">1887</a>, after a flood.</p>`)
	archive := web.Page(`<title>Archive</title><p>Records date the new wheel to 1887.</p>`)
	gazette := strings.Replace(web.Page(`<title>Gazette</title><p>Work on the wheel ended in 1888.</p><input data-about="Searches the Gazette">`), web.URL, web.Other, 1)
	web.HandleFunc("/search", func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(harness.Args{"results": []harness.Args{{"url": gazette, "title": "Gazette", "content": "Work on the wheel ended in 1888."}}})
	})
	r := startAgents(t, scripted.Options{}, harness.Settings{"SEARCH_ENGINES": "searxng", "SEARXNG_URL": web.URL + "/search"})
	cite := func(url, quote string) scripted.Turn { return scripted.Call("cite_source", "url", url, "quote", quote) }
	finish := scripted.Call("finish", "answer", "In 1887 [1][2].", "confidence", "high", "conflicts", "[3] says 1888.")

	var turns []scripted.Turn
	steps := []struct {
		turn scripted.Turn
		told string
	}{
		{scripted.Call("web_search", "query", "mill wheel"), gazette},
		{cite(gazette, "Work on the wheel ended in 1888."), "a search snippet is no evidence"},
		{scripted.Call("fetch_url", "url", museum), "rebuilt"},
		{cite(museum, "The wheel was rebuilt in 1890."), "not found"},
		{cite(museum+"#history", `"The mill's wheel was  rebuilt in 1887"`), "Verified, as source [1]"},
		{scripted.Call("fetch_url", "url", archive), "Records"},
		{cite(archive, "Records date the new wheel to 1887."), "Sites cited: 1 of 2"},
		{finish, "1 of the 2 different sites"},
		{scripted.Call("browser_navigate", "url", gazette), "1888"},
		{scripted.Call("browser_fill", "selector", "input", "value", "The wheel is made of gold"), "made of gold"},
		{cite(gazette, "The wheel is made of gold"), "not found"},
		{cite(gazette, "Work on the wheel ended in 1888."), "Sites cited: 2 of 2"},
		{scripted.Call("browser_get_attribute", "selector", "input", "name", "data-about"), "Searches the Gazette"},
		{cite(gazette, "Searches the Gazette"), "Verified, as source [3]"},
	}
	for _, step := range steps {
		turns = append(turns, step.turn)
	}
	r.model.Play("When was", append(turns, finish)...)
	run := r.call("agent_find", harness.Args{"objective": "When was the wheel rebuilt?"})
	for i, step := range steps {
		harness.Contains(t, r.told("When was", i+2), step.told)
	}
	mustSucceed(t, run)
	want := agent.Source{N: 1, Title: "Museum", URL: museum, Quotes: []agent.Quote{
		{Text: "The wheel was rebuilt in 1890."}, {Text: `"The mill's wheel was  rebuilt in 1887"`, Verified: true},
	}}
	if len(run.Sources) != 3 || !reflect.DeepEqual(run.Sources[0], want) || run.Confidence != "high" {
		t.Errorf("got %+v", run.Run)
	}
	harness.Contains(t, run.Text, "In 1887 [1][2].", "[3] says 1888.", `1890." (NOT found on the page)`, "[3] Gazette "+gazette)

	read := []scripted.Turn{scripted.Call("fetch_url", "url", archive), cite(archive, "Records date the new wheel to 1887.")}
	for objective, c := range map[string]struct {
		last       scripted.Turn
		maxSteps   int
		confidence string
	}{
		"Too few":  {scripted.Call("finish", "answer", "1887", "confidence", "high", "insufficient_sources", true), 9, "low"},
		"No steps": {finish, 2, "low"},
		"A fault":  {scripted.Turn{Status: http.StatusBadRequest}, 9, ""},
	} {
		r.model.Play(objective, read[0], read[1], c.last)
		if run := r.call("agent_find", harness.Args{"objective": objective, "max_steps": c.maxSteps}); run.Success || run.Confidence != c.confidence || len(run.Sources) != 1 {
			t.Errorf("%s: got %+v", objective, run.Run)
		}
	}
}

func TestResearchCitesWhatACrawlFound(t *testing.T) {
	t.Parallel()
	s := startManual(t, map[string]string{"/docs/": `<a href=wheel>Wheel</a> <a href=roof>Roof</a>`, "/docs/wheel": "<p>The wheel was rebuilt in 1887.", "/docs/roof": "<p>The roof was rebuilt in 1902."})
	r := startAgents(t, scripted.Options{}, nil)
	r.model.Play("When?", scripted.Call("crawl_site", "url", s.url+"/docs/", "query", "rebuilt"),
		scripted.Call("cite_source", "url", s.url+"/docs/roof", "quote", "The wheel was rebuilt in 1887."),
		scripted.Call("cite_source", "url", s.url+"/docs/wheel", "quote", "The wheel was rebuilt in 1887."),
		scripted.Call("finish", "answer", "1887", "confidence", "high"))
	if reply := r.Call("agent_find", harness.Args{"objective": "When?", "min_sources": 1}); reply.Field("success") != true {
		t.Errorf("got %s", reply.Text)
	}
	harness.Contains(t, r.told("When?", 3), "not found")
}

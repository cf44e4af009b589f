package main

import (
	"embed"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"net/http"
	"strings"
	"sync"

	"spyglass/tests/harness"
	"spyglass/tests/site"
)

//go:embed pages
var pages embed.FS

// article is a page that the search engine knows. Its facts are made up, so no model remembers them.
type article struct {
	name, title, text string
	// elsewhere puts it on the second site.
	elsewhere bool
}

var articles = []article{
	{"mill-museum", "Harrowgill Mill: a history", "Harrowgill Mill ground corn for two centuries. Its water wheel was rebuilt in 1887 after a flood.", false},
	{"mill-gazette", "The wheel of Harrowgill Mill", "Visitors often ask about the age of the wheel. The present wheel dates from 1887, say the parish records.", true},
	{"bridge-council", "Tessel Bridge", "The council maintains the crossing. Tessel Bridge is 212 metres long from bank to bank.", false},
	{"bridge-guide", "Walking over Tessel Bridge", "Allow ten minutes for the view. The walk across Tessel Bridge is 240 metres long.", true},
	{"lamp-maker", "The Orvane lamp", "The lamp is made in small batches. The Orvane lamp was designed by the studio Pellucid Works.", false},
}

func (a article) address(web *site.Site) string {
	if a.elsewhere {
		return web.Other + "/articles/" + a.name
	}
	return web.URL + "/articles/" + a.name
}

// evidence is the sentence that a search's snippet leaves out.
func (a article) evidence() string {
	_, second, _ := strings.Cut(a.text, ". ")
	return second
}

// shop is the site on which the jobs are done.
type shop struct {
	*site.Site

	mu    sync.Mutex
	deeds []string
}

// didScript lets a page tell the shop what was done on it, before the page shows that.
const didScript = `<script>const did = what => { const r = new XMLHttpRequest(); r.open('POST', '/did', false); r.send(what) }</script>`

// takeDeeds returns what was done since the last call.
func (s *shop) takeDeeds() (deeds []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	deeds, s.deeds = s.deeds, nil
	return deeds
}

// openShop serves the jobs' pages, and a search engine that answers as SearXNG does.
func openShop(t harness.T) *shop {
	web := site.Start(t)
	s := &shop{Site: web}
	web.HandleFunc("POST /did", func(_ http.ResponseWriter, r *http.Request) {
		what, _ := io.ReadAll(r.Body)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.deeds = append(s.deeds, string(what))
	})
	send := func(w http.ResponseWriter, page string) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		fmt.Fprint(w, page)
	}
	web.HandleFunc("/eval/{name}", func(w http.ResponseWriter, r *http.Request) {
		if body, err := pages.ReadFile("pages/" + r.PathValue("name") + ".html"); err == nil {
			send(w, site.Shop("Hardware shop", didScript+string(body)))
		} else {
			http.NotFound(w, r)
		}
	})
	web.HandleFunc("/section/", func(w http.ResponseWriter, _ *http.Request) {
		send(w, site.Shop("Hardware shop", "<p>This section is empty.</p>"))
	})
	web.HandleFunc("/eval/orders", func(w http.ResponseWriter, r *http.Request) {
		// Only the right order gets the number that the job asks for.
		number := "A-1000"
		if r.URL.Query().Encode() == "delivery=store&name=Ada+Example&sms=on" {
			number = "A-7316"
		}
		send(w, site.Shop("Thank you", "<p>Your order number is "+number+".</p>"))
	})
	for _, a := range articles {
		web.HandleFunc("/articles/"+a.name, func(w http.ResponseWriter, _ *http.Request) {
			send(w, fmt.Sprintf("<title>%s</title><article><h1>%[1]s</h1><p>%s</p></article>", html.EscapeString(a.title), html.EscapeString(a.text)))
		})
	}
	web.HandleFunc("/search", func(w http.ResponseWriter, r *http.Request) {
		results := []map[string]string{}
		for _, a := range articles {
			if sharesAWord(r.URL.Query().Get("q"), a.title) {
				results = append(results, map[string]string{"url": a.address(web), "title": a.title, "content": strings.TrimSuffix(a.text, a.evidence())})
			}
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"results": results})
	})
	return s
}

func sharesAWord(query, title string) bool {
	for word := range strings.FieldsSeq(strings.ToLower(title)) {
		if len(word) > len("the") && strings.Contains(strings.ToLower(query), strings.Trim(word, ":")) {
			return true
		}
	}
	return false
}

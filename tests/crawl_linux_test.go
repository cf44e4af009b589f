package tests

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"spyglass/tests/harness"
)

// BenchmarkCrawlAnswers counts the questions whose answer one call gives, with no argument but the manual's address and the question.
func BenchmarkCrawlAnswers(b *testing.B) {
	questions, err := os.ReadFile("testdata/docs-questions.tsv")
	if err != nil {
		b.Fatal(err)
	}
	manuals := map[string]string{"python": "/usr/share/doc/python3.11/html", "postgresql": "/usr/share/doc/postgresql-doc-15/html"}
	server, answered, longest := harness.Start(b, fetching(nil)), 0, 0
	for line := range strings.Lines(string(questions)) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		manual := httptest.NewServer(http.FileServer(http.Dir(manuals[fields[0]])))
		text := server.Call("crawl_site", harness.Args{"url": manual.URL, "query": fields[1]}).Text
		manual.Close()
		if longest = max(longest, utf8.RuneCountInString(text)); strings.Contains(strings.Join(strings.Fields(text), " "), fields[2]) {
			answered++
		} else {
			fmt.Println("not answered:", fields[1])
		}
	}
	b.ReportMetric(float64(answered), "answered")
	b.ReportMetric(float64(longest), "most-chars")
}

// BenchmarkCrawlScale shows the time and the server's peak memory for 100 and 1,000 pages of 20 KB, each with 200 links.
func BenchmarkCrawlScale(b *testing.B) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		number, _ := strconv.Atoi(r.URL.Path[1:])
		fmt.Fprintf(w, "<title>Page %d</title><nav>", number)
		for i := range 200 {
			fmt.Fprintf(w, "<a href=/%d>kettle</a> ", (number*31+i*7)%5000)
		}
		fmt.Fprint(w, "</nav>", strings.Repeat(fmt.Sprintf("<p>Kettle %d is descaled with vinegar, which takes about an hour, and is then rinsed twice.", number), 220))
	}))
	defer site.Close()
	for _, pages := range []int{100, 1000} {
		b.Run(strconv.Itoa(pages), func(b *testing.B) {
			server := harness.Start(b, fetching(nil))
			for b.Loop() {
				server.Call("crawl_site", harness.Args{"url": site.URL + "/1", "query": "descale kettle", "max_pages": pages}).Has(fmt.Sprintf("Read %d pages", pages))
			}
			b.ReportMetric(float64(peakMegabytes(b, server)), "peak-MB")
		})
	}
}

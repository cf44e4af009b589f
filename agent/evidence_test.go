package agent

import "testing"

func TestAQuoteIsFoundWhateverItsSpacingAndMarkup(t *testing.T) {
	read := &page{passages: []string{normalizeQuote("## Prices\nThe “**Claw** hammer” costs 50 pounds — see [our\u00a0list](https://a.test/x_(y)) or [terms](e4).\n" +
		"| Saw | 12 | 30 |\nIt weighs 1.5 kg, and isn’t heavy. 東京は日本の首都です。")}}
	for quote, want := range map[string]bool{
		`the "Claw hammer" costs 50 pounds - see our list or terms`: true,
		"The <b>Claw</b> hammer\ncosts 50":                          true,
		"and isn't heavy":                                           true,
		"Saw 12 30":                                                 true,
		"東京は 日本の首都です":                                               true,
		"Claw hammer costs 5":                                       false,
		"0 pounds — see":                                            false,
		"Saw 1230":                                                  false,
		"It weighs 15 kg":                                           false,
		"5 kg, and isn’t":                                           false,
		"and is heavy":                                              false,
	} {
		if got := read.containsQuote(normalizeQuote(quote)); got != want {
			t.Errorf("%q: got %v", quote, got)
		}
	}
}

func TestSitesAreRegistrableDomains(t *testing.T) {
	for address, want := range map[string]string{
		"https://news.Example.co.uk/a": "example.co.uk",
		"https://www.example.com.:81/": "example.com",
		"https://ann.github.io/":       "ann.github.io",
		"http://127.0.0.1:8000/":       "127.0.0.1",
		"http://localhost/":            "localhost",
	} {
		if got := site(address); got != want {
			t.Errorf("%s: got %s", address, got)
		}
	}
	if pageKey("www.a.test/x/#top") != pageKey("http://a.test/x") || pageKey("a.test/?p=1") == pageKey("a.test/?p=2") || pageKey("a.test/#/one") == pageKey("a.test/#/two") {
		t.Error("pageKey confuses spellings with pages")
	}
}

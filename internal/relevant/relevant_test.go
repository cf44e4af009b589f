package relevant

import (
	"strings"
	"testing"
)

func TestPassages(t *testing.T) {
	rows := strings.Repeat("| other | a row about something else |\n", 100)
	for _, c := range []struct{ name, markdown, query, keeps, drops string }{
		{"a term stays with its definition", "strip(chars)\n\nRemoves spaces.\n\njoin(parts)\n\nGlues strings together.", "glue", "join(parts)\n\nGlues", "strip"},
		{"a row keeps its table's head", "| Code | Meaning |\n|---|---|\n" + rows + "| 418 | teapot |\n" + rows, "teapot", "| Code | Meaning |\n|---|---|\n", rows},
		{"a comment in code is no heading", "## Shell\n\n```\n# not a heading\n```\n\nOther.\n\nThen reboot.", "reboot", "## Shell\n\nThen reboot.", "heading"},
		{"a heading finds its section", "## Refunds\n\nWithin a month.\n\n## Delivery\n\nBy bicycle.", "refund", "Within a month.", "bicycle"},
		{"a script without spaces", "東京は日本の首都です。\n\n大阪では食べ物が有名。", "首都", "東京", "大阪"},
	} {
		if text, _ := Passages(c.markdown, c.query, 0); !strings.Contains(text, c.keeps) || strings.Contains(text, c.drops) {
			t.Errorf("%s: got %q", c.name, text)
		}
	}
}

func TestConcerns(t *testing.T) {
	const results = "How to receive parcels at home. PostgreSQL tips. 東京の天気"
	for query, want := range map[string]bool{
		"reseive": true, "postgres": true, "how to send parcels": true, "東京": true, "???": true,
		"kettle": false, "how to descale a kettle": false, "home espresso machine repair": false,
	} {
		if Concerns(results, query) != want {
			t.Errorf("%q: want %v", query, want)
		}
	}
}

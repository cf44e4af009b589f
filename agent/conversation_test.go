package agent

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"spyglass/agent/llm"
	"spyglass/internal/secret"
)

func TestTrimmingKeepsWhatMustStay(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		room := 6000 + random.IntN(30_000)
		c := conversation{system: "rules", brief: "the task"}
		var latestPage string
		for step := range 80 {
			next := &turn{}
			for i := range 1 + random.IntN(3) {
				r := &result{call: llm.Call{ID: fmt.Sprint(step, i), Name: "tool", Arguments: "{}"}, text: "Clicked.", fromWeb: true}
				if r.page = random.IntN(4) == 0; r.page {
					latestPage = fmt.Sprintf("Title\npage %d.%d.", step, i)
					r.text = latestPage + strings.Repeat("語 ", random.IntN(6000))
				}
				next.results = append(next.results, r)
			}
			c.turns = append(c.turns, next)
			fits := c.trim(func() int { return room }, func() string { return "the notes" })

			var sent strings.Builder
			for _, message := range c.messages() {
				sent.WriteString(message.Content)
			}
			text, dropped := sent.String(), len(c.turns) <= step
			if !fits || len(text) > room || c.turns[len(c.turns)-1] != next ||
				!strings.Contains(text, "the task") || !strings.Contains(text, latestPage) || strings.Contains(text, "the notes") != dropped {
				t.Fatalf("step %d, with room for %d bytes, sent %d:\n%.2000s", step, room, len(text), text)
			}
		}
	}
}

func TestAWindowTellsACutPromptFromAnHonestCount(t *testing.T) {
	for name, c := range map[string]struct {
		counts [][3]int // bytes, tokens, bytes of past reasoning
		want   int
	}{
		"honest":                        {[][3]int{{20_000, 4500}, {32_000, 7400}, {17_500, 4096}}, 65536},
		"no usage":                      {[][3]int{{20_000, 0}, {90_000, 0}}, 65536},
		"only what was not cached":      {[][3]int{{20_000, 4500}, {21_000, 240}}, 65536},
		"reasoning that was skipped":    {[][3]int{{20_000, 4500}, {50_000, 4560, 29_800}}, 65536},
		"reasoning that was shortened":  {[][3]int{{50_000, 12_000, 30_000}, {24_000, 5500, 400}}, 65536},
		"cut to the window":             {[][3]int{{20_000, 4096}}, 4096},
		"cut to half of it":             {[][3]int{{24_000, 2050}}, 4096},
		"the oldest messages were shed": {[][3]int{{30_000, 7600}, {38_000, 7100}}, 8192},
	} {
		w := newWindow(llm.Model{ContextTokens: 65536, MaxOutputTokens: 8192})
		for _, count := range c.counts {
			w.learn(count[0], count[2], count[1])
		}
		if w.tokens != c.want {
			t.Errorf("%s: the window is %d, want %d", name, w.tokens, c.want)
		}
	}
}

func TestMaskingKeepsJSONWhole(t *testing.T) {
	var mask secret.Mask
	mask.Add("1234")
	mask.Add(`p"word`)
	got := mask.JSON([]byte(`{"1234":12345678901234567890,"b":["pin 1234","p\"word"],"a":true}`))
	if want := `{"1234":12345678901234567890,"b":["pin (hidden)","(hidden)"],"a":true}`; string(got) != want {
		t.Errorf("got %s", got)
	}
}

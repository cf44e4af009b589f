package tests

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"spyglass/browser/key"
	"spyglass/tests/harness"
)

// eyesScript lets a test see where things are on a page without a call, which would be a step, and wait for a handoff.
// It answers with the box of what a CSS selector, a whole text in quotes or a part of one after ~ finds, once that stands still.
const eyesScript = `<script>{
	const all = (root, x, y) => [...root.querySelectorAll('*')].flatMap(el => [{el, x, y}, ...(el.shadowRoot ? all(el.shadowRoot, x, y) : []),
		...(el.contentDocument ? all(el.contentDocument, x + el.getBoundingClientRect().x, y + el.getBoundingClientRect().y) : [])])
	const boxOf = query => all(document, 0, 0).filter(({el}) => (query[0] == '~' ? el.localName == 'p' && el.textContent.includes(query.slice(1)) : query[0] == '"' ? '"' + el.textContent.trim() + '"' == query : el.matches(query)) && el.checkVisibility({visibilityProperty: true}))
		.map(({el, x, y}) => { const box = el.getBoundingClientRect(); return {X: x + box.x, Y: y + box.y, Width: box.width, Height: box.height} }).findLast(box => box.Width > 1)
	const eyes = new WebSocket('%s')
	addEventListener('pagehide', () => eyes.close())
	eyes.onmessage = ({data}) => {
		const look = () => JSON.stringify(document.readyState == 'complete' && boxOf(JSON.parse(data)) || null), first = look()
		setTimeout(() => eyes.send(look() == first ? first : 'null'), 60)
	}
}</script>`

type box struct{ X, Y, Width, Height float64 }

// hand is a person who has taken over. It sends only what the dashboard would.
type hand struct {
	visitor
	// eyes goes into each page that the hand is to work on.
	eyes string
	send func(events ...harness.Args)

	mu    sync.Mutex
	pages []*websocket.Conn
}

func newHand(v visitor) *hand {
	path := "/eyes/" + rand.Text()
	h := &hand{visitor: v, eyes: fmt.Sprintf(eyesScript, strings.Replace(v.site.URL, "http", "ws", 1)+path)}
	h.send = func(events ...harness.Args) { v.do("browser_input", harness.Args{"events": events}) }
	v.site.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
		if conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true}); err == nil {
			h.mu.Lock()
			defer h.mu.Unlock()
			h.pages = append(h.pages, conn)
		}
	})
	return h
}

// sees waits for something to show in the newest page that is still open.
func (h *hand) sees(query string) (found *box) {
	h.t.Helper()
	deadline := time.Now().Add(harness.Timeout / 4)
	harness.Eventually(h.t, query, func() bool {
		if time.Now().After(deadline) {
			h.t.Fatalf("%s is not on the page", query)
		}
		h.mu.Lock()
		defer h.mu.Unlock()
		if len(h.pages) == 0 {
			return false
		}
		ctx, cancel := context.WithTimeout(h.t.Context(), harness.Timeout/4)
		defer cancel()
		if page := h.pages[len(h.pages)-1]; wsjson.Write(ctx, page, query) != nil || wsjson.Read(ctx, page, &found) != nil {
			h.pages = h.pages[:len(h.pages)-1]
		}
		return found != nil
	})
	return found
}

func mouse(kind string, x, y float64, more ...any) harness.Args {
	return with(harness.Args{"type": kind, "x": x, "y": y}, more...)
}

func (h *hand) pointsAt(query string) (x, y float64) {
	h.t.Helper()
	b := h.sees(query)
	x, y = b.X+b.Width/2, b.Y+b.Height/2
	h.send(mouse("move", x, y))
	return x, y
}

func (h *hand) clicksAt(x, y float64, more ...any) {
	h.send(mouse("move", x, y), mouse("down", x, y, more...), mouse("up", x, y, more...))
}

func (h *hand) clicks(queries ...string) {
	h.t.Helper()
	for _, query := range queries {
		h.clicksAt(h.pointsAt(query))
	}
}

// clicksIn clicks at an offset, where the eyes can't look inside.
func (h *hand) clicksIn(query string, x, y float64) {
	h.t.Helper()
	b := h.sees(query)
	h.clicksAt(b.X+x, b.Y+y)
}

func (h *hand) drags(query string, dx, dy float64) {
	h.t.Helper()
	x, y := h.pointsAt(query)
	h.send(mouse("down", x, y))
	for part := 1.0; part <= 8; part++ {
		h.send(mouse("move", x+dx*part/8, y+dy*part/8, "button", "left"))
		h.sees("body") // The page gets time to follow.
	}
	h.send(mouse("up", x+dx, y+dy))
}

func (h *hand) scrolls(query string, pixels int) {
	h.t.Helper()
	x, y := h.pointsAt(query)
	h.send(mouse("wheel", x, y, "delta_y", pixels))
}

func (h *hand) presses(chords ...string) {
	h.t.Helper()
	for _, name := range chords {
		chord, err := key.Parse(name)
		if err != nil {
			h.t.Fatal(err)
		}
		held := strings.Split(strings.TrimSuffix(name, "+"), "+")
		event := func(kind string) harness.Args {
			return harness.Args{"type": kind, "key": chord.Name, "code": chord.Code, "key_code": chord.KeyCode, "modifiers": held[:len(held)-1]}
		}
		down := event("keydown")
		if chord.Modifiers&key.Control == 0 && chord.Key != key.Enter {
			down["text"] = chord.Text
		}
		h.send(down, event("keyup"))
	}
}

func (h *hand) types(text string) {
	h.t.Helper()
	h.presses(strings.Split(text, "")...)
}

func (h *hand) pastes(text string) { h.send(harness.Args{"type": "text", "text": text}) }

// steps lists the person's, each as its operation and its arguments other than selectors.
func (h *hand) steps() string {
	h.t.Helper()
	var list struct {
		Steps []struct {
			Operation string
			Arguments map[string]any
			ByPerson  bool `json:"by_person"`
		}
	}
	h.do("browser_steps", nil).Decode(&list)
	var lines []string
	for _, step := range list.Steps {
		var parts []string
		for name, value := range step.Arguments {
			if encoded, _ := json.Marshal(value); !strings.HasSuffix(name, "selector") {
				parts = append(parts, name+"="+strings.Trim(string(encoded), `"`))
			}
		}
		if slices.Sort(parts); step.ByPerson {
			lines = append(lines, strings.Join(append([]string{strings.TrimPrefix(step.Operation, "browser_")}, parts...), " "))
		}
	}
	return strings.Join(lines, "; ")
}

// inHandoff works while a call waits for a person, and then presses Done.
func (h *hand) inHandoff(work func()) {
	h.t.Helper()
	ended := make(chan error, 1)
	go func() {
		_, err := h.Try("browser_wait_for_human", h.with(harness.Args{"reason": "Your turn"}))
		ended <- err
	}()
	harness.Eventually(h.t, "the handoff", func() bool { return strings.Contains(string(h.Call("browser_session_list", nil).JSON), "Your turn") })
	work()
	h.do("browser_handoff_done", nil)
	if err := <-ended; err != nil {
		h.t.Fatal(err)
	}
}

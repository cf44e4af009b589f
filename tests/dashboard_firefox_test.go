package tests

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/tidwall/gjson"

	"spyglass/tests/harness"
)

// firefoxSettings send all but loopback to a closed port, as a new profile calls its makers.
const firefoxSettings = `user_pref("network.proxy.type", 1);
user_pref("network.proxy.socks", "127.0.0.1");
user_pref("network.proxy.socks_port", 1);
user_pref("network.proxy.socks5_remote_dns", true);
user_pref("network.proxy.failover_direct", false);
user_pref("network.proxy.allow_bypass", false);
user_pref("network.dns.forceResolve", "127.0.0.1");
user_pref("network.trr.mode", 5);
`

var firefoxKeys = map[string]string{"Backspace": "\ue003", "Tab": "\ue004", "Enter": "\ue006", "Control": "\ue009", "Escape": "\ue00c", "ArrowDown": "\ue015"}

// firefox is a window that is driven over WebDriver BiDi.
type firefox struct {
	t       *testing.T
	conn    *websocket.Conn
	context string
	lastID  int
}

func startFirefox(t *testing.T) *firefox {
	t.Helper()
	profile := t.TempDir()
	if err := os.WriteFile(filepath.Join(profile, "user.js"), []byte(firefoxSettings), 0o600); err != nil {
		t.Fatal(err)
	}
	command := exec.Command("firefox-esr", "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0", "--width", "1280", "--height", "900")
	output, err := command.StderrPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		t.Fatalf("firefox-esr did not start: %v", err)
	}
	f := &firefox{t: t}
	t.Cleanup(func() {
		if f.conn == nil || f.conn.Write(context.Background(), websocket.MessageText, []byte(`{"id":0,"method":"browser.close","params":{}}`)) != nil {
			_ = command.Process.Kill()
		}
		_ = command.Wait()
	})
	var address string
	for lines := bufio.NewScanner(output); address == "" && lines.Scan(); {
		_, address, _ = strings.Cut(lines.Text(), "WebDriver BiDi listening on ")
	}
	go func() { _, _ = io.Copy(io.Discard, output) }()
	if f.conn, _, err = websocket.Dial(t.Context(), address+"/session", nil); err != nil {
		t.Fatal(err)
	}
	f.conn.SetReadLimit(-1)
	f.send("session.new", harness.Args{"capabilities": harness.Args{}})
	f.context = f.send("browsingContext.create", harness.Args{"type": "tab"}).Get("context").Str
	return f
}

func (f *firefox) send(method string, params harness.Args) gjson.Result {
	f.t.Helper()
	ctx, cancel := context.WithTimeout(f.t.Context(), harness.Timeout)
	defer cancel()
	f.lastID++
	err := wsjson.Write(ctx, f.conn, harness.Args{"id": f.lastID, "method": method, "params": params})
	for err == nil {
		var message json.RawMessage
		if err = wsjson.Read(ctx, f.conn, &message); err != nil || gjson.GetBytes(message, "id").Int() != int64(f.lastID) {
			continue
		}
		if gjson.GetBytes(message, "type").Str != "success" || gjson.GetBytes(message, "result.type").Str == "exception" {
			f.t.Fatalf("%s: %s", method, message)
		}
		return gjson.GetBytes(message, "result")
	}
	f.t.Fatalf("%s: %v", method, err)
	return gjson.Result{}
}

func (f *firefox) open(address string) {
	f.send("browsingContext.navigate", harness.Args{"context": f.context, "url": address, "wait": "complete"})
}

func (f *firefox) run(expression string) gjson.Result {
	return f.send("script.evaluate", harness.Args{"expression": expression, "target": harness.Args{"context": f.context}, "awaitPromise": true}).Get("result")
}

func (f *firefox) evaluates(expression string) any {
	return gjson.Parse(f.run(`Promise.resolve(` + expression + `).then(value => JSON.stringify(value ?? null))`).Get("value").Str).Value()
}

func (f *firefox) perform(source string, actions []harness.Args) {
	f.send("input.performActions", harness.Args{"context": f.context, "actions": []harness.Args{{"type": source, "id": source, "actions": actions}}})
}

func (f *firefox) clicksAt(x, y float64, count int) {
	actions := []harness.Args{{"type": "pointerMove", "x": int(x), "y": int(y)}}
	for range count {
		actions = append(actions, harness.Args{"type": "pointerDown", "button": 0}, harness.Args{"type": "pointerUp", "button": 0})
	}
	f.perform("pointer", actions)
	f.send("input.releaseActions", harness.Args{"context": f.context}) // The next click is then a first one.
}

func (f *firefox) presses(chords ...string) {
	for _, chord := range chords {
		var down, up []harness.Args
		for key := range strings.SplitSeq(chord, "+") {
			if special := firefoxKeys[key]; special != "" {
				key = special
			}
			down, up = append(down, harness.Args{"type": "keyDown", "value": key}), append([]harness.Args{{"type": "keyUp", "value": key}}, up...)
		}
		f.perform("key", append(down, up...))
	}
}

func (f *firefox) types(text string) {
	var actions []harness.Args
	for _, key := range text {
		actions = append(actions, harness.Args{"type": "keyDown", "value": string(key)}, harness.Args{"type": "keyUp", "value": string(key)})
	}
	f.perform("key", actions)
}

func (f *firefox) attaches(selector, path string) {
	f.send("input.setFiles", harness.Args{"context": f.context, "element": harness.Args{"sharedId": f.run(element(selector)).Get("sharedId").Str}, "files": []string{path}})
}

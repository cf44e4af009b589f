package tests

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"spyglass/tests/harness"
	"spyglass/tests/scripted"
	"spyglass/tests/site"
)

func TestAScriptActsAsAnAgentDoes(t *testing.T) {
	t.Parallel()
	server, web := startForScripts(t), site.Start(t)
	address := web.Page(`<title>All</title><body style="margin: 0">
		<div id="pad" style="width: 200px; height: 100px" onclick="out.textContent = event.clientX + ',' + event.clientY"
			onmousedown="from = event.clientX" onmouseup="moved = event.clientX - from" onmousemove="over = event.clientY"></div>
		<form action="/received"><input name="count"><input type="checkbox" name="gift"><button>Send</button></form>
		<b draggable="true" id="card">Card</b> <p id="bin" ondragover="event.preventDefault()" ondrop="out.textContent = 'dropped'">Bin</p>
		<button onclick="out.textContent = prompt('How many?')">Ask</button> <button onclick="out.textContent = 'quoted'">Say "hi" \ there</button>
		<button onclick="console.warn('low stock'); fetch('/echo?text=stock')">Check</button>
		<a href="/received?a=1">Away</a><p id="words">One two three</p><p id="out"></p>`)

	for name, test := range map[string]struct{ statements, want string }{
		"history": {`await browser.click('a'); await browser.back(); return [(await browser.forward()).title, (await browser.reload()).title];`, `["Received","Received"]`},
		"form": {`await browser.fillForm([{ selector: '[name=count]', value: 7 }, { selector: '[name=gift]', value: true }]);
			return new URL((await browser.click('text=Send')).url).searchParams.toString();`, `"count=7&gift=on"`},
		"selection": {`await browser.selectText('two', '#words'); return browser.evaluate('String(getSelection())');`, `"two"`},
		"dialog":    {`await browser.click('text=Ask'); await browser.dialog(true, 3); return browser.text('#out');`, `"3"`},
		"tabs": {`await browser.newTab('` + web.URL + `/received'); await browser.switchTab('t1'); const both = await browser.tabs();
			await browser.closeTab('t2'); return [both.map((tab) => [tab.title, tab.active]), (await browser.tabs()).length];`, `[[["All",true],["Received",false]],1]`},
		"viewport": {`await browser.setViewport(400, 600, { scale: 2 }); return browser.evaluate('[innerWidth, devicePixelRatio]');`, `[400,2]`},
		"html":     {`return (await browser.html('#words')).includes('id="words"');`, `true`},
		"points": {`await browser.click(null, { x: 20, y: 30 }); await browser.hover('#pad', { x: 5, y: 60 });
			return [await browser.text('#out'), await browser.evaluate('over')];`, `["20,30",60]`},
		"focus":     {`await browser.click('[name=count]'); await browser.type(null, 12); return browser.evaluate('document.activeElement.value');`, `"12"`},
		"drag onto": {`await browser.drag('#card', '#bin'); return browser.text('#out');`, `"dropped"`},
		"drag by":   {`await browser.drag(null, null, { x: 10, y: 10, by_x: 50 }); return browser.evaluate('moved');`, `50`},
		"quote":     {"await browser.click(`text=${quote('Say \"hi\" \\\\ there')}`); return browser.text('#out');", `"quoted"`},
		"console and requests": {`await browser.click('text=Check'); const [{ id }] = await browser.requests({ contains: '/echo' });
			const { status, response_body } = await browser.requests({ id });
			return [(await browser.console({ level: 'warning' })).some((m) => m.text === 'low stock'), status, response_body];`, `[true,200,"stock"]`},
	} {
		t.Run(name, func(t *testing.T) {
			wantScriptOutput(t, server.For(t).Call("script_trial", trial("await browser.goto('"+address+"');\n"+test.statements)), test.want)
		})
	}
	for _, own := range []string{"const quote = () => 'mine';", "function quote() { return 'mine'; }"} {
		wantScriptOutput(t, server.Call("script_trial", harness.Args{"source": own + "\nasync function run() { return quote(); }"}), `"mine"`)
	}
}

// uploadDesk serves a form for files. received returns what has been sent to it since it was last asked.
func uploadDesk(t *testing.T) (address string, received func() string) {
	web := site.Start(t)
	var mu sync.Mutex
	var got []string
	web.HandleFunc("POST /desk", func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		parts, _ := r.MultipartReader()
		for part, err := parts.NextPart(); err == nil; part, err = parts.NextPart() {
			content, _ := io.ReadAll(part)
			got = append(got, part.FileName()+"="+string(content))
		}
		fmt.Fprint(w, "Thanks")
	})
	return web.Page(`<form method="post" action="/desk" enctype="multipart/form-data"><input type="file" name="f" multiple><button>Send</button></form>`),
		func() string {
			mu.Lock()
			defer mu.Unlock()
			all := strings.Join(got, " ")
			got = nil
			return all
		}
}

func writeUploads(t *testing.T, server *harness.Server, names ...string) {
	t.Helper()
	folder := filepath.Join(server.DataDir, "files")
	if err := os.MkdirAll(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	for _, name := range names {
		if err := os.WriteFile(filepath.Join(folder, name+".txt"), []byte(name), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAScriptUploadsOnlyWhatItsCallerPassed(t *testing.T) {
	t.Parallel()
	server := startForScripts(t)
	address, received := uploadDesk(t)
	writeUploads(t, server, "a", "b", "private")
	job := func(attach string, declared harness.Args, value any) harness.Args {
		declared["name"] = "doc"
		return harness.Args{
			"source":     "async function run({ doc }) { await browser.goto('" + address + "'); await " + attach + "; await browser.click('button'); }",
			"parameters": []harness.Args{declared}, "params": harness.Args{"doc": value},
		}
	}
	const attach = `browser.upload('input', doc)`
	for _, test := range []struct {
		kind  string
		value any
		want  string
	}{
		{"file", "a.txt", "a.txt=a"},
		{"file", filepath.Join(server.DataDir, "files", "b.txt"), "b.txt=b"},
		{"files", []string{"a.txt", "b.txt"}, "a.txt=a b.txt=b"},
		{"files", `["b.txt","a.txt"]`, "b.txt=b a.txt=a"},
		{"files", "a.txt", "a.txt=a"},
	} {
		server.Call("script_trial", job(attach, harness.Args{"type": test.kind}, test.value))
		if got := received(); got != test.want {
			t.Errorf("%v: the site got %q, want %q", test.value, got, test.want)
		}
	}

	for _, refused := range []harness.Args{
		job(`browser.upload('input', [doc, 'private.txt'])`, harness.Args{"type": "file"}, "a.txt"),
		job(`browser.call('browser_upload', { selector: 'input', paths: ['private.txt'] })`, harness.Args{"type": "file"}, "a.txt"),
		job(`browser.call('browser_batch', { steps: [{ tool: 'browser_upload', arguments: { selector: 'input', paths: ['private.txt'] } }] })`, harness.Args{"type": "file"}, "a.txt"),
		job(attach, harness.Args{"type": "string"}, "private.txt"),
		job(attach, harness.Args{"type": "file", "default": "private.txt"}, nil),
		job(`browser.upload('input', 'private.txt')`, harness.Args{"type": "file", "example": "private.txt"}, nil),
	} {
		server.Fails("script_trial", refused, "script_failed", "forbidden", `did not pass "private.txt"`)
	}
	server.Fails("script_trial", job(attach, harness.Args{"type": "file"}, "absent.txt"), "not_found", `parameter "doc"`, "Nothing was run")
	server.Fails("script_trial", job(attach, harness.Args{"type": "file"}, filepath.Join(t.TempDir(), "a.txt")), "blocked", "SPYGLASS_ALLOWED_FILE_ROOTS")
	if got := received(); got != "" {
		t.Errorf("the site got %q", got)
	}
}

func TestASubAgentGetsNoFileUploaded(t *testing.T) {
	t.Parallel()
	r := startAgents(t, scripted.Options{}, nil)
	address, received := uploadDesk(t)
	writeUploads(t, r.Server, "private")
	save := func(parameters string) scripted.Turn {
		return scripted.Call("script_save", "name", "send", "parameters", parameters, "source",
			"async function run({ doc }) { await browser.goto('"+address+"'); await browser.upload('input', doc); await browser.click('button'); }")
	}
	const task = "Send a file"
	r.automate(task, harness.Args{},
		scripted.Call("browser_navigate", "url", address),
		scripted.Call("browser_batch", "steps", []harness.Args{{"tool": "browser_upload", "arguments": harness.Args{"selector": "input", "paths": "private.txt"}}}),
		save(`[{"name": "doc", "type": "file"}]`), scripted.Call("script_test", "params", harness.Args{"doc": "private.txt"}),
		save(`[{"name": "doc", "type": "file", "default": "private.txt"}]`), scripted.Call("script_test"),
		scripted.Call("finish", "output", "It can't be done.", "success", false))
	for turn, want := range map[int]string{3: "may not call browser_upload", 5: "a sub-agent may not pass one", 7: "did not pass"} {
		harness.Contains(t, r.told(task, turn), want)
	}
	if got := received(); got != "" {
		t.Errorf("the site got %q", got)
	}
}

package tests

import (
	"encoding/json"
	"image"
	"image/png"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"spyglass/tests/harness"
)

// stopTrace returns the files, by their kind.
func (v visitor) stopTrace() map[string]string {
	v.t.Helper()
	var reply struct{ Files []struct{ Kind, Path string } }
	v.do("browser_trace", harness.Args{"action": "stop"}).Decode(&reply)
	paths := map[string]string{}
	for _, file := range reply.Files {
		paths[file.Kind] = file.Path
	}
	return paths
}

func (v visitor) startTrace(kinds ...string) {
	v.t.Helper()
	v.do("browser_trace", harness.Args{"action": "start", "kinds": kinds})
}

func (v visitor) fileText(path string) string {
	v.t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		v.t.Fatal(err)
	}
	return string(data)
}

func TestTraces(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	v := newVisitor(t, harness.Settings{"ALLOWED_FILE_ROOTS": folder}).in("traced")

	v.run("Playwright replays the HAR", func(v visitor) {
		var reached atomic.Int32
		v.site.HandleFunc("/shop/", func(w http.ResponseWriter, r *http.Request) {
			switch reached.Add(1); r.URL.Path {
			case "/shop/old":
				http.Redirect(w, r, "/shop/stock", http.StatusFound)
			case "/shop/":
				_, _ = w.Write([]byte(`<!doctype html><meta charset=utf-8><img src=dot.png><button>Order</button><script src=app.js></script>`))
			case "/shop/dot.png":
				_ = png.Encode(w, image.NewRGBA(image.Rect(0, 0, 3, 3)))
			case "/shop/app.js":
				w.Header().Set("Content-Type", "text/javascript")
				_, _ = w.Write([]byte(`let password=document.title;document.querySelector('button').onclick = async () => {
					const stock = await (await fetch('old', {headers: {Authorization: 'Bearer undefined'}})).json(), order = await (await fetch('order?' + 'long'.repeat(600), {method: 'POST', body: new Blob(['{"id":7}']), signal: undefined})).text()
					document.body.append(order, ' of ', stock.left, ' ', stock.name, ', ', document.images[0].naturalWidth, ' wide') }`))
			case "/shop/stock":
				http.SetCookie(w, &http.Cookie{Name: "id", Value: "cookie-7781-x"})
				w.Header().Set("Content-Type", "application/json")
				_, _ = w.Write([]byte(`{"left": 4, "name": "Café", "pin": 482913, "access_token": "tok-reply-1"}`))
			default:
				_, _ = w.Write([]byte("Ordered 1"))
			}
		})
		v.startTrace("har")
		v.goTo(v.site.URL + "/shop/")
		v.click("button").Has("Ordered 1 of 4 Café, 3 wide")
		v.open(`<form method=post action="/received?api_key=key-query-2"><input type=password name=word></form>
			<script>fetch('/echo?text=' + 'tok-head' + 'er-3', {headers: {Authorization: 'Bearer tok-head' + 'er-3'}})</script>`)
		v.do("browser_fill", at("input", "value", "plum tree&71", "submit", true))
		file := v.stopTrace()["har"]
		harness.Lacks(v.t, v.fileText(file), "cookie-7781", "482913", "tok-reply-1", "tok-header-3", "plum tree", "plum+tree")
		harness.Contains(v.t, v.fileText(file), `"version":"1.2"`, "word=(hidden)", "api_key=(hidden)")

		before := reached.Load()
		replayed := printed(v.t, harness.Finish(v.t, exec.Command("node", "playwright/har.js", installedBrowser(v.t), file, v.site.URL+"/shop/")))
		if harness.Contains(v.t, replayed, "Ordered 1 of 4 Café, 3 wide"); reached.Load() != before {
			v.t.Error("the replay reached the site")
		}
	})

	v.run("a performance trace has one session's work", func(v visitor) {
		v.startTrace("performance")
		v.in("neighbour").goTo(v.site.Other + "/echo?text=neighbours-page")
		v.open(`<button onclick="(function sluggish() { for (const end = performance.now() + 100; performance.now() < end;); })(); fetch('/echo?token=tok-4412')">Go</button>`)
		v.click("button")
		text := v.fileText(v.stopTrace()["performance"])
		var trace struct{ TraceEvents []struct{ Name string } }
		if err := json.Unmarshal([]byte(text), &trace); err != nil {
			v.t.Fatal(err)
		}
		harness.Contains(v.t, text, `"TracingStartedInBrowser"`, `"navigationStart"`, `"RunTask"`, `"ProfileChunk"`, `"sluggish"`, "token=(hidden)")
		for line := range strings.Lines(text) {
			harness.Lacks(v.t, line, "neighbours-page", "tok-4412")
		}
	})

	v.run("ffprobe reads the video", func(v visitor) {
		v.open(`<body style="background: red">`)
		v.startTrace("video")
		v.do("browser_tab_new", harness.Args{"url": v.site.Page(`<body style="background: blue">`)})
		file := v.stopTrace()["video"]
		harness.Contains(v.t, printed(v.t, harness.Finish(v.t, exec.Command("ffprobe", "-v", "error", "-show_format", "-show_streams", file))), "codec_name=vp8", "webm", "width=1440")
		pixels := harness.Finish(v.t, exec.Command("ffmpeg", "-v", "error", "-i", file, "-vf", "crop=2:2:200:200", "-f", "rawvideo", "-pix_fmt", "rgb24", "-")).Stdout
		if last := pixels[len(pixels)-3:]; last[0] > 30 || last[2] < 220 {
			v.t.Errorf("the last frame is %v, and not blue", []byte(last))
		}
	})

	v.run("mistakes lose nothing", func(v visitor) {
		v.fails("browser_trace", harness.Args{"action": "stop"}, "invalid_argument", "start first")
		v.fails("browser_trace", harness.Args{"action": "start", "kinds": []string{"film"}}, "invalid_argument", "video")
		v.fails("browser_trace", harness.Args{"action": "start", "path": "../out"}, "blocked", "SPYGLASS_ALLOWED_FILE_ROOTS")
		v.do("browser_trace", harness.Args{"action": "start"})
		v.goTo(v.site.URL + "/echo?text=first-page")
		v.fails("browser_trace", harness.Args{"action": "start"}, "invalid_argument", "stop")
		v.fails("browser_trace", harness.Args{"action": "stop", "path": "../out"}, "blocked", "another path")
		harness.Contains(v.t, v.fileText(v.stopTrace()["har"]), "first-page")

		v.do("browser_trace", harness.Args{"action": "start", "path": "left/open.har"})
		v.goTo(v.site.URL + "/echo?text=second-page")
		v.do("browser_close", nil)
		harness.Contains(v.t, v.fileText(filepath.Join(folder, "left", "open.har")), "second-page")
	})
}

func TestAVideoNeedsFFmpeg(t *testing.T) {
	t.Parallel()
	settings := onLoopback(nil)
	command := harness.Command(t, settings, "serve")
	command.Env = append(command.Env, "PATH=")
	server := harness.Launch(t, settings, command)
	server.Fails("browser_trace", harness.Args{"action": "start", "kinds": []string{"har", "video"}}, "unavailable", "ffmpeg")
	server.Fails("browser_trace", harness.Args{"action": "stop"}, "invalid_argument", "no trace")
}

package tests

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"spyglass/tests/harness"
	"spyglass/tests/site"
)

type listedDownload struct{ Name, State, Path, URL string }

// lastDownload waits until the session has so many downloads, and the last has ended.
func (v visitor) lastDownload(t *testing.T, count int) listedDownload {
	t.Helper()
	var list struct{ Downloads []listedDownload }
	harness.Eventually(t, "the download to end", func() bool {
		v.do("browser_downloads", nil).Decode(&list)
		return len(list.Downloads) == count && list.Downloads[count-1].State != "downloading"
	})
	return list.Downloads[count-1]
}

func TestDownloadsStayInTheirFolder(t *testing.T) {
	t.Parallel()
	server, web := harness.Start(t, onLoopback(harness.Settings{"MAX_DOWNLOAD_BYTES": "100000"})), site.Start(t)
	folder := filepath.Join(server.DataDir, "downloads")
	web.HandleFunc("/file", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Disposition", fmt.Sprintf("attachment; filename=%q", r.FormValue("name")))
		fmt.Fprint(w, "tea,2")
		for r.FormValue("endless") != "" && r.Context().Err() == nil {
			fmt.Fprint(w, strings.Repeat("tea,2\n", 10_000))
		}
	})
	page := web.Page(`<title>Files</title><a id="link" href="/file?name=prices.csv">Prices</a> <a id="climbs" href="/file?name=../../x">X</a>
		<a id="tab" href="/file?name=tab.csv" target="_blank">Tab</a> <a id="endless" href="/file?name=endless.csv&endless=1">All</a>
		<a id="blob" download="Zoë's #1.html">Blob</a> <a id="large" download="large.bin">Large</a>
		<script>blob.href = URL.createObjectURL(new Blob(["tea,2"])); large.href = URL.createObjectURL(new Blob([new Uint8Array(100001)]))</script>`)

	saved := 0
	inBothBrowsers(t, server, func(t *testing.T, v visitor) {
		count := 0
		kept := func(reply harness.Reply, stem string) {
			t.Helper()
			count, saved = count+1, saved+1
			d := v.lastDownload(t, count)
			// Nothing announces a blob's download, so on a busy machine it may be the next reply that tells of it.
			harness.Contains(t, reply.Text+v.do("browser_snapshot", nil).Text, "Downloaded", `"`+stem)
			content, _ := os.ReadFile(d.Path)
			served := v.HTTP(http.MethodGet, d.URL, "")
			if filepath.Dir(d.Path) != folder || !strings.HasPrefix(d.Name, stem) || string(content) != "tea,2" || served.Body != "tea,2" {
				t.Fatalf("%+v holds %q, and is served as %+v", d, content, served)
			}
			harness.Contains(t, fmt.Sprint(served.Header), "attachment", "nosniff", "sandbox")
		}
		kept(v.goTo(web.URL+"/file?name=first.csv"), "first")
		v.goTo(page)
		kept(v.click("#link"), "prices")
		kept(v.goTo(web.URL+"/file?name=prices.csv"), "prices")
		kept(v.click("#climbs"), "x")
		kept(v.click("#blob"), "Zoë")
		kept(v.click("#tab"), "tab")
		for _, link := range []string{"#large", "#endless"} {
			v.click(link)
			count++
			if d := v.lastDownload(t, count); d.State != "too_large" {
				t.Errorf("%s gave %+v", link, d)
			}
		}
		harness.Eventually(t, "the dropped files to go", func() bool {
			files, _ := os.ReadDir(folder)
			return len(files) == saved
		})
		v.do("browser_snapshot", nil).Has("Files")
	})
	for _, path := range []string{"downloads/..%2Fserver.json", "downloads/../server.json", "profile/Local%20State", "downloads/absent"} {
		if reply := server.HTTP(http.MethodGet, "/v1/files/"+path, ""); reply.Status < http.StatusBadRequest {
			t.Errorf("%s gave %+v", path, reply)
		}
	}
}

func TestADownloadByPostInANewTabIsSavedAndReported(t *testing.T) {
	t.Parallel()
	server, web := harness.Start(t, onLoopback(nil)), site.Start(t)
	web.HandleFunc("POST /rows", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Disposition", "attachment; filename*=UTF-8''r%C3%A9colte.csv")
		fmt.Fprint(w, "leeks,"+r.PostFormValue("year"))
	})
	page := web.Page(`<form method=post action=/rows target=_blank><button name=year value=2025>Export</button></form>`)
	inBothBrowsers(t, server, func(t *testing.T, v visitor) {
		v.goTo(page)
		reply := v.click("button")
		d := v.lastDownload(t, 1)
		harness.Contains(t, reply.Text+v.do("browser_snapshot", nil).Has("Export").Text, `Downloaded "récolte`)
		if content, _ := os.ReadFile(d.Path); string(content) != "leeks,2025" {
			t.Errorf("%+v holds %q", d, content)
		}
	})
}

func TestAPDFIsNamedAndRead(t *testing.T) {
	t.Parallel()
	server, members := harness.Start(t, onLoopback(nil)), startMembersSite(t)
	members.HandleFunc("/invoice", func(w http.ResponseWriter, r *http.Request) {
		user, err := r.Cookie("visit")
		if err != nil {
			http.Error(w, "sign in", http.StatusForbidden)
			return
		}
		w.Header().Set("Content-Type", "application/pdf")
		fmt.Fprint(w, site.PDF("Invoice", "Two kettles for "+user.Value))
	})
	inBothBrowsers(t, server, func(_ *testing.T, v visitor) {
		v.goTo(members.URL + "/sign-in?user=" + v.session)
		v.goTo(members.URL+"/invoice").Has("This is a PDF", "browser_markdown")
		v.do("browser_markdown", nil).Has("Two kettles for " + v.session)
		v.goTo(members.Page(`<a href="/invoice" target="_blank">Invoice</a>`))
		v.click("a").Has("This is a PDF")
		v.do("browser_markdown", nil).Has("Two kettles for " + v.session)
	})
}

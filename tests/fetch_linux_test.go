package tests

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"

	"spyglass/tests/harness"
)

func TestManyLargePagesAreAllReadInBoundedMemory(t *testing.T) {
	const pages, maxMB = 24, 1000
	server := harness.Start(t, fetching(nil))
	long := servingBytes(t, http.StatusOK, "text/html", "<article>"+strings.Repeat("<p>"+strings.Repeat("Some words of an ordinary long page. ", 25), 20_000))
	var callers sync.WaitGroup
	for n := range pages {
		callers.Go(func() {
			if _, err := server.Try("fetch_url", fetchArgs(fmt.Sprintf("%s/?%d", long, n))); err != nil {
				t.Error(err)
			}
		})
	}
	server.Call("fetch_url", fetchArgs(servingBytes(t, http.StatusOK, "text/html", kettleManual))).Has("Descale")
	callers.Wait()

	if peak := peakMegabytes(t, server); peak > maxMB {
		t.Errorf("the server's peak was %d MB", peak)
	} else {
		t.Logf("the server's peak was %d MB", peak)
	}
}

func peakMegabytes(t testing.TB, server *harness.Server) int {
	t.Helper()
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", server.Process.Pid))
	_, line, _ := strings.Cut(string(status), "VmHWM:")
	var peakKB int
	if _, err := fmt.Sscan(line, &peakKB); err != nil {
		t.Fatal(err)
	}
	return peakKB >> 10
}

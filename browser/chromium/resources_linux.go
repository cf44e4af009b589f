package chromium

import (
	"fmt"
	"os"
	"strings"
)

// memoryOf leaves out mapped files, such as the browser's code, which its processes share.
func memoryOf(pid int) (bytes int64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)) // One that has exited holds nothing.
	for _, field := range []string{"RssAnon", "RssShmem", "VmSwap"} {
		_, rest, _ := strings.Cut(string(status), "\n"+field+":")
		var kilobytes int64
		_, _ = fmt.Sscan(rest, &kilobytes)
		bytes += kilobytes << 10
	}
	return bytes
}

package browser

import (
	"runtime"
	"strings"

	"github.com/mafredri/cdp/protocol/emulation"
)

// ordinaryIdentity is the browser's own, less the word "Headless". An override
// drops the client hints unless it restates them; the browser fills in its brands.
func ordinaryIdentity(userAgent string) *emulation.SetUserAgentOverrideArgs {
	if !strings.Contains(userAgent, "HeadlessChrome") {
		return nil
	}
	hints := emulation.UserAgentMetadata{Platform: "Linux", Architecture: "x86", Bitness: new("64")}
	switch runtime.GOOS {
	case "darwin":
		hints.Platform, hints.PlatformVersion = "macOS", "15.0.0"
	case "windows":
		hints.Platform, hints.PlatformVersion = "Windows", "19.0.0"
	}
	if runtime.GOARCH == "arm64" {
		hints.Architecture = "arm"
	}
	return emulation.NewSetUserAgentOverrideArgs(strings.Replace(userAgent, "HeadlessChrome", "Chrome", 1)).SetUserAgentMetadata(hints)
}

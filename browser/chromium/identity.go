package chromium

import (
	"cmp"
	"regexp"
	"runtime"
	"strconv"
	"strings"

	"github.com/mafredri/cdp/protocol/emulation"
)

var versionNumber = regexp.MustCompile(`\b(\d+)\.\d+\.\d+\.\d+\b`)

// ordinaryIdentity is what the described browser would say of itself if it had a window, or nil if its version is unknown.
// Only a flag gives the user agent to shared and service workers, and that flag blanks the client hints, so they are restated.
func ordinaryIdentity(description string) *emulation.SetUserAgentOverrideArgs {
	version := versionNumber.FindStringSubmatch(description)
	if version == nil {
		return nil
	}
	full, major := version[0], version[1]
	system, hints := thisSystem()
	userAgent := "Mozilla/5.0 (" + system + ") AppleWebKit/537.36 (KHTML, like Gecko) Chrome/" + major + ".0.0.0 Safari/537.36"
	names := []string{"Chromium"}
	switch {
	case strings.Contains(description, "Edge"):
		names, userAgent = append(names, "Microsoft Edge"), userAgent+" Edg/"+major+".0.0.0"
	case strings.Contains(description, "Brave"):
		names, full = append(names, "Brave"), major+".0.0.0"
	case strings.Contains(description, "Google"):
		names = append(names, "Google Chrome")
	}
	seed, _ := strconv.Atoi(major)
	hints.Brands, hints.FullVersionList = brands(seed, names, major, ""), brands(seed, names, full, ".0.0.0")
	hints.FullVersion = &full //nolint:staticcheck // Pages can still ask for it.
	return emulation.NewSetUserAgentOverrideArgs(userAgent).SetUserAgentMetadata(hints)
}

// IdentityOr returns an identity or, for nil, that of an ordinary browser of the described version.
func IdentityOr(identity *emulation.SetUserAgentOverrideArgs, description string) emulation.SetUserAgentOverrideArgs {
	return *cmp.Or(identity, ordinaryIdentity(description), new(emulation.SetUserAgentOverrideArgs))
}

// thisSystem is as the user agent names it, which Chromium has frozen, and as the hints do.
func thisSystem() (string, emulation.UserAgentMetadata) {
	system, hints := "X11; Linux x86_64", emulation.UserAgentMetadata{Platform: "Linux", Architecture: "x86", Bitness: new("64")}
	switch runtime.GOOS {
	case "darwin":
		system, hints.Platform, hints.PlatformVersion = "Macintosh; Intel Mac OS X 10_15_7", "macOS", "15.0.0"
	case "windows":
		system, hints.Platform, hints.PlatformVersion = "Windows NT 10.0; Win64; x64", "Windows", "19.0.0"
	}
	if runtime.GOARCH == "arm64" {
		hints.Architecture = "arm"
	}
	return system, hints
}

// brands adds the made-up brand to the real ones, and shuffles them, as Chromium does by its major version.
func brands(seed int, names []string, version, madeUpTail string) []emulation.UserAgentBrandVersion {
	const marks = " (:-./);=?_"
	order := []int{seed % 2, (seed + 1) % 2}
	if len(names) == 2 {
		order = [][]int{{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}}[seed%6]
	}
	list := make([]emulation.UserAgentBrandVersion, len(order))
	list[order[0]] = emulation.UserAgentBrandVersion{
		Brand:   "Not" + string(marks[seed%len(marks)]) + "A" + string(marks[(seed+1)%len(marks)]) + "Brand",
		Version: []string{"8", "99", "24"}[seed%3] + madeUpTail,
	}
	for i, name := range names {
		list[order[i+1]] = emulation.UserAgentBrandVersion{Brand: name, Version: version}
	}
	return list
}

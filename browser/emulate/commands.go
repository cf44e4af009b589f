package emulate

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/mafredri/cdp/protocol/emulation"
)

// Target is what commands are sent to. Each kind takes fewer than the next.
type Target int

// The kinds of target.
const (
	Worker Target = iota
	// Frame is one with a process of its own.
	Frame
	Tab
)

// Command is one of the protocol's.
type Command struct {
	Method string
	Args   any
	// ProcessWide is set for one that holds for all pages of a process, and only until the page that gave it goes.
	ProcessWide bool

	least Target
}

// Browser is what the browser says of itself on a desktop. Unless it is Disguised, it does so without being told.
type Browser struct {
	Identity  emulation.SetUserAgentOverrideArgs
	Disguised bool
}

// conditions are DevTools' presets: milliseconds of latency, and bytes a second down and up.
var conditions = map[string][3]float64{"slow-3g": {2000, 50_000, 50_000}, "4g": {165, 1_012_500, 168_750}}

func (s Settings) throttles() bool { return s.Network != "" && s.Network != "online" }

// Changes returns the commands that take a target from one set of settings to another.
func Changes(from, to Settings, target Target, browser Browser) []Command {
	was := from.commands(target, browser)
	return slices.DeleteFunc(to.commands(target, browser), func(c Command) bool {
		return c.least > target || slices.ContainsFunc(was, func(old Command) bool { return reflect.DeepEqual(old, c) })
	})
}

func (s Settings) commands(target Target, browser Browser) []Command {
	type object = map[string]any
	motion := ""
	if s.ReducedMotion != nil {
		motion = map[bool]string{true: "reduce", false: "no-preference"}[*s.ReducedMotion]
	}
	limits := conditions[s.Network]
	position := Command{Method: "Emulation.clearGeolocationOverride", least: Tab}
	if at := s.Geolocation; at != nil {
		position.Method, position.Args = "Emulation.setGeolocationOverride", object{"latitude": at.Latitude, "longitude": at.Longitude, "accuracy": 10}
	} else if slices.Contains(s.Permissions, geolocation) {
		position.Method, position.Args = "Emulation.setGeolocationOverride", object{} // Unavailable, and not the machine's own.
	}
	commands := []Command{
		{Method: "Network.setUserAgentOverride", Args: s.identity(browser)},
		{Method: "Emulation.setTouchEmulationEnabled", Args: object{"enabled": s.Touch(), "maxTouchPoints": 5}, least: Frame},
		{Method: "Emulation.setEmulatedMedia", least: Frame, Args: object{"media": s.Media, "features": []object{
			{"name": "prefers-color-scheme", "value": s.ColorScheme}, {"name": "prefers-reduced-motion", "value": motion},
		}}},
		{Method: "Emulation.setLocaleOverride", Args: object{"locale": s.Locale}, ProcessWide: true},
		{Method: "Emulation.setTimezoneOverride", Args: object{"timezoneId": s.Timezone}, ProcessWide: true},
		{Method: "Emulation.setCPUThrottlingRate", Args: object{"rate": max(s.CPUSlowdown, 1)}, ProcessWide: true, least: Frame},
		position,
	}
	if target == Worker {
		commands = append(commands, Command{Method: "Runtime.evaluate", Args: object{"expression": s.workerIdentity(browser), "silent": true}})
	}
	if s.throttles() && target == Worker {
		// A worker's requests are throttled only while it reports them. A page does so already.
		commands = append(commands, Command{Method: "Network.enable", Args: object{"maxTotalBufferSize": 0}})
	}
	return append(commands, Command{Method: "Network.emulateNetworkConditions", ProcessWide: true, Args: object{
		"offline": s.Network == "offline", "latency": limits[0], "downloadThroughput": limits[1], "uploadThroughput": limits[2],
	}})
}

func (s Settings) identity(browser Browser) (identity emulation.SetUserAgentOverrideArgs) {
	if s.Touch() {
		identity = devices[s.Device].identity(browser.Identity)
	} else if browser.Disguised {
		identity = browser.Identity
	}
	if base, _, hasRegion := strings.Cut(s.Locale, "-"); hasRegion {
		identity.SetAcceptLanguage(s.Locale + "," + base)
	} else if s.Locale != "" {
		identity.SetAcceptLanguage(s.Locale)
	}
	return identity
}

// workerIdentity is a script, since no command changes what a shared or service worker reads as its user agent.
func (s Settings) workerIdentity(browser Browser) string {
	if !s.Touch() {
		return "delete navigator.userAgent, delete navigator.platform"
	}
	identity := s.identity(browser)
	properties, _ := json.Marshal(map[string]map[string]any{ // They are strings.
		"userAgent": {"value": identity.UserAgent, "configurable": true}, "platform": {"value": identity.Platform, "configurable": true},
	})
	return "void Object.defineProperties(navigator, " + string(properties) + ")"
}

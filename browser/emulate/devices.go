package emulate

import (
	"maps"
	"net/http"
	"regexp"

	"github.com/mafredri/cdp/protocol/emulation"
)

// device is one with a touch screen. Its size is that of its browser's window, in CSS pixels.
type device struct {
	width, height, screenHeight int
	scale                       float64
	// model is an Android device's, and apple the start of an Apple device's user agent.
	model, apple string
	isTablet     bool
}

const iPhone = "iPhone; CPU iPhone OS 17_5 like Mac OS X"

var (
	pixel   = device{width: 412, height: 839, screenHeight: 915, scale: 2.625, model: "Pixel 8"}
	devices = map[string]device{
		"phone":     pixel,
		"pixel-8":   pixel,
		"tablet":    {width: 800, height: 1180, screenHeight: 1280, scale: 2, model: "Pixel Tablet", isTablet: true},
		"iphone-15": {width: 393, height: 659, screenHeight: 852, scale: 3, apple: iPhone},
		"iphone-se": {width: 375, height: 553, screenHeight: 667, scale: 2, apple: iPhone},
		"ipad":      {width: 820, height: 1106, screenHeight: 1180, scale: 2, apple: "iPad; CPU OS 17_5 like Mac OS X", isTablet: true},
	}
	chromeVersion = regexp.MustCompile(`Chrome/\d+`)
)

// Touch reports whether a device with a touch screen is emulated.
func (s Settings) Touch() bool { return devices[s.Device].width > 0 }

// Metrics are the device's window, or nil for the browser's own.
func (s Settings) Metrics() *emulation.SetDeviceMetricsOverrideArgs {
	if !s.Touch() {
		return nil
	}
	d := devices[s.Device]
	return emulation.NewSetDeviceMetricsOverrideArgs(d.width, d.height, d.scale, true).SetScreenWidth(d.width).SetScreenHeight(d.screenHeight).
		SetScreenOrientation(emulation.ScreenOrientation{Type: "portraitPrimary"})
}

// identity is what the device's browser says of itself. Safari sends no client hints.
func (d device) identity(desktop emulation.SetUserAgentOverrideArgs) emulation.SetUserAgentOverrideArgs {
	if d.apple != "" {
		platform := map[bool]string{false: "iPhone", true: "iPad"}[d.isTablet]
		return *emulation.NewSetUserAgentOverrideArgs("Mozilla/5.0 (" + d.apple + ") AppleWebKit/605.1.15 (KHTML, like Gecko) Version/17.5 Mobile/15E148 Safari/604.1").SetPlatform(platform)
	}
	hints := emulation.UserAgentMetadata{}
	if desktop.UserAgentMetadata != nil {
		hints = *desktop.UserAgentMetadata
	}
	hints.Platform, hints.PlatformVersion, hints.Architecture, hints.Bitness, hints.Model, hints.Mobile = "Android", "14.0.0", "", new(""), d.model, !d.isTablet
	ending := map[bool]string{false: "Mobile Safari/537.36", true: "Safari/537.36"}[d.isTablet]
	// Chrome on Android gives every device as "Android 10; K", and the truth only in the hints.
	userAgent := "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) " + chromeVersion.FindString(desktop.UserAgent) + ".0.0.0 " + ending
	return *emulation.NewSetUserAgentOverrideArgs(userAgent).SetPlatform("Linux armv81").SetUserAgentMetadata(hints)
}

// WithClientHints adds the device's to some headers, for a request that has any: a popup makes its first before it is told. An empty one is to go.
func (s Settings) WithClientHints(headers map[string]string, request http.Header) map[string]string {
	if request.Get("Sec-Ch-Ua") == "" {
		return headers
	}
	d := devices[s.Device]
	hints := map[string]string{"Sec-Ch-Ua-Platform": `"Android"`, "Sec-Ch-Ua-Mobile": map[bool]string{false: "?1", true: "?0"}[d.isTablet]}
	if d.apple != "" {
		hints = map[string]string{"Sec-Ch-Ua": "", "Sec-Ch-Ua-Platform": "", "Sec-Ch-Ua-Mobile": ""}
	}
	maps.Copy(hints, headers)
	return hints
}

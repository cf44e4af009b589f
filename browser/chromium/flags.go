package chromium

import "strings"

// nowhere is where Chromium's own services are sent. The port is one that it refuses to connect to.
const nowhere = "http://127.0.0.1:1"

var disabledFeatures = []string{
	// Browser UI that costs a renderer process each.
	"WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup", "InitialWebUI", "WebUIReloadButton",
	"SpareRendererForSitePerProcess",
	// A new frame host and compositor for every page of one site.
	"RenderDocument",
	// Services that call Google unprompted.
	"NetworkTimeServiceQuerying", "OptimizationHints", "AutofillServerCommunication", "Translate", "MediaRouter",
	"AimEnabled", "PreconnectToSearch",
	// An http address must open as it was given, and input must reach a page that has only just appeared.
	"HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable", "PaintHolding",
}

func (o Options) flags(profile string) []string {
	flags := []string{
		"--remote-debugging-pipe", "--user-data-dir=" + profile, "--no-startup-window",
		"--no-first-run", "--no-default-browser-check", "--disable-search-engine-choice-screen",
		"--password-store=basic", "--use-mock-keychain", "--mute-audio", "--deny-permission-prompts",
		"--disable-extensions", "--disable-component-extensions-with-background-pages", "--disable-default-apps",
		"--disable-breakpad", "--disable-hang-monitor", "--disable-prompt-on-repost", "--hide-crash-restore-bubble",
		"--disable-back-forward-cache", "--disable-auto-reload", "--disable-smooth-scrolling", "--allow-pre-commit-input",
		"--disable-background-timer-throttling", "--disable-backgrounding-occluded-windows", "--disable-renderer-backgrounding",
		"--disable-features=" + strings.Join(disabledFeatures, ","),
		"--window-size=1440,900",
		// A page that is allowed the camera or the microphone must not get this machine's.
		"--use-fake-device-for-media-stream",
		// A process less, which saves about 25 MB.
		"--enable-features=NetworkServiceInProcess2",
		// A helper that the start would wait for, only to fork the graphics process from it.
		"--no-unsandboxed-zygote",
		"--wm-window-animations-disabled", "--animation-duration-scale=0",
		// On Windows, Chrome under an administrator and Edge would start again as another process, which lacks the pipes.
		"--do-not-de-elevate", "--edge-skip-compat-layer-relaunch",

		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-domain-reliability",
		"--gaia-url=" + nowhere, "--gcm-checkin-url=" + nowhere, "--component-updater=url-source=" + nowhere,

		// Loopback, DNS, QUIC and WebRTC would each go round the guard otherwise.
		"--proxy-server=" + o.Proxy, "--proxy-bypass-list=<-loopback>",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--disable-quic",
		"--force-webrtc-ip-handling-policy", "--webrtc-ip-handling-policy=disable_non_proxied_udp",
	}
	if o.Profile != "" {
		// This keeps the cookies that have no expiry, as most logins are. The tabs are forgotten before each start.
		flags = append(flags, "--restore-last-session")
		// Local storage is written a second after it changes. It would be 5 s or more, and a SIGTERM drops what waits.
		flags = append(flags, "--enable-aggressive-domstorage-flushing")
	}
	if o.Headless {
		flags = append(flags, "--headless", "--screen-info={1920x1080 workAreaBottom=40}")
	}
	if o.Stealth {
		flags = append(flags, "--disable-blink-features=AutomationControlled")
	}
	if !o.Sandbox {
		flags = append(flags, "--no-sandbox")
	}
	return flags
}

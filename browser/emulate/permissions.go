package emulate

import (
	"slices"
	"strings"
)

const geolocation = "geolocation"

var permissions = []string{geolocation, "notifications", "camera", "microphone", "midi", "persistent-storage", "idle-detection", "clipboard-write"}

func checkPermissions(names []string) error {
	for _, name := range names {
		if name == "clipboard-read" {
			return invalid("clipboard-read would show the page what other sessions and programs have copied. Set the text with browser_clipboard, and press Control+v.")
		}
		if !slices.Contains(permissions, name) {
			return invalid("%.50q is not a permission. Choose from %s.", name, strings.Join(permissions, ", "))
		}
	}
	return nil
}

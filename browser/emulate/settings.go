// Package emulate says what a session pretends to be, and which protocol commands make it so.
package emulate

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // Windows and small containers have no zones of their own.

	"github.com/mafredri/cdp/protocol/emulation"
	"golang.org/x/text/language"

	"spyglass/internal/fault"
)

// Settings are what is emulated. An empty field is left as the browser has it.
type Settings struct {
	Device        string    `json:"device,omitempty" enum:"phone,tablet,desktop,pixel-8,iphone-15,iphone-se,ipad"`
	ColorScheme   string    `json:"color_scheme,omitempty" enum:"light,dark"`
	ReducedMotion *bool     `json:"reduced_motion,omitempty"`
	Media         string    `json:"media,omitempty" enum:"screen,print"`
	Locale        string    `json:"locale,omitempty" maxLength:"50"`
	Timezone      string    `json:"timezone,omitempty" maxLength:"50"`
	Geolocation   *Position `json:"geolocation,omitempty"`
	Permissions   []string  `json:"permissions,omitzero" maxItems:"20"`
	Network       string    `json:"network,omitempty" enum:"online,offline,slow-3g,4g"`
	CPUSlowdown   float64   `json:"cpu_slowdown,omitempty" minimum:"1" maximum:"20"`
	Headers       Headers   `json:"headers,omitzero" doc:"{origin: {name: value}}"`
}

// Position is a place on Earth, in degrees.
type Position struct {
	Latitude  float64 `json:"latitude" minimum:"-90" maximum:"90"`
	Longitude float64 `json:"longitude" minimum:"-180" maximum:"180"`
}

// zoneName keeps out the other files that a system has among its zones, and other paths to them.
var zoneName = regexp.MustCompile(`^(?:[A-Z][\w+-]*(?:/[\w+-]+)*)?$`)

// Check refuses what the API's schema can't, and returns the settings in their standard spelling.
func (s Settings) Check() (_ Settings, err error) {
	if s.Locale != "" {
		tag, err := language.Parse(s.Locale)
		if base, _, _ := tag.Raw(); err != nil || base.String() == "und" {
			return s, invalid("%q is not a locale. Give a language and perhaps a region, such as en-GB, de-DE, ja or pt-BR.", s.Locale)
		}
		s.Locale = tag.String()
	}
	if _, err := time.LoadLocation(s.Timezone); err != nil || !zoneName.MatchString(s.Timezone) || s.Timezone == "Local" || s.Timezone == "Factory" {
		return s, invalid("%q is not a time zone. Give an IANA name, such as Europe/Berlin, America/New_York, Asia/Tokyo or UTC.", s.Timezone)
	}
	if err := checkPermissions(s.Permissions); err != nil {
		return s, err
	}
	s.Headers, err = s.Headers.check()
	return s, err
}

func invalid(format string, args ...any) error {
	return fault.New(fault.InvalidArgument, "Nothing was changed: "+format, args...)
}

// With lays the fields that a change gives over s.
func (s Settings) With(change Settings) Settings {
	s.Device, s.ColorScheme, s.Media = cmp.Or(change.Device, s.Device), cmp.Or(change.ColorScheme, s.ColorScheme), cmp.Or(change.Media, s.Media)
	s.Locale, s.Timezone, s.Network = cmp.Or(change.Locale, s.Locale), cmp.Or(change.Timezone, s.Timezone), cmp.Or(change.Network, s.Network)
	s.ReducedMotion, s.Geolocation = cmp.Or(change.ReducedMotion, s.ReducedMotion), cmp.Or(change.Geolocation, s.Geolocation)
	s.CPUSlowdown = cmp.Or(change.CPUSlowdown, s.CPUSlowdown)
	if change.Permissions != nil {
		s.Permissions = change.Permissions
	} else if change.Geolocation != nil && !slices.Contains(s.Permissions, geolocation) {
		s.Permissions = append(slices.Clip(s.Permissions), geolocation) // A position is no use without it.
	}
	if change.Headers != nil {
		s.Headers = change.Headers
	}
	return s
}

// Describe lists what is emulated, without the headers' values. A device's window may have been resized.
func (s Settings) Describe(window *emulation.SetDeviceMetricsOverrideArgs) string {
	var parts []string
	add := func(set bool, format string, args ...any) {
		if set {
			parts = append(parts, fmt.Sprintf(format, args...))
		}
	}
	if s.Touch() {
		add(true, "%s (%d by %d, touch)", s.Device, window.Width, window.Height)
	}
	add(s.ColorScheme != "", "%s colours", s.ColorScheme)
	add(s.ReducedMotion != nil && *s.ReducedMotion, "reduced motion")
	add(s.Media == "print", "print media")
	add(s.Locale != "", "locale %s", s.Locale)
	add(s.Timezone != "", "time zone %s", s.Timezone)
	if at := s.Geolocation; at != nil {
		add(true, "position %g, %g", at.Latitude, at.Longitude)
	}
	add(len(s.Permissions) > 0, "permission for %s", strings.Join(s.Permissions, ", "))
	add(s.throttles(), "network %s", s.Network)
	add(s.CPUSlowdown > 1, "a processor %g times as slow", s.CPUSlowdown)
	add(len(s.Headers) > 0, "headers for %s", strings.Join(slices.Sorted(maps.Keys(s.Headers)), ", "))
	if len(parts) == 0 {
		return "Nothing is emulated."
	}
	return "Emulating: " + strings.Join(parts, "; ") + "."
}

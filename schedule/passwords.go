package schedule

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"spyglass/internal/exactjson"
	"spyglass/internal/fault"
	"spyglass/internal/secret"
)

// hidePasswords copies a decoded JSON value without its passwords, and gives each to found.
// They are the values under a credential's name, or all of them if private is set.
func hidePasswords(value any, private bool, found func(string)) any {
	switch value := value.(type) {
	case map[string]any:
		shown := make(map[string]any, len(value))
		for name, member := range value {
			shown[name] = hidePasswords(member, private || secret.IsCredential(name), found)
		}
		return shown
	case []any:
		shown := make([]any, len(value))
		for i, item := range value {
			shown[i] = hidePasswords(item, private, found)
		}
		return shown
	case string:
		if value == "" || secret.HasPlaceholder(value) {
			return value
		}
		if !private {
			return secret.Scrub(value)
		}
	case json.Number:
		if !private {
			return value
		}
	default:
		return value
	}
	found(fmt.Sprint(value))
	return secret.Hidden
}

func hideParams(params map[string]any, private []string, found func(string)) exactjson.Object {
	shown := exactjson.Object{}
	for name, value := range params {
		shown[name] = hidePasswords(value, secret.IsCredential(name) || slices.Contains(private, name), found)
	}
	return shown
}

func passwordsIn(params map[string]any, private []string) (passwords []string) {
	hideParams(params, private, func(password string) { passwords = append(passwords, password) })
	return passwords
}

func (r *scheduleRow) shownParams() exactjson.Object {
	return hideParams(r.Params, r.Private, func(string) {})
}

// restoreParams lets a caller read a schedule, change it and store it, and not lose the values that it wasn't shown.
func (r *scheduleRow) restoreParams(given map[string]any) (exactjson.Object, error) {
	shown, restored := r.shownParams(), exactjson.Object{}
	for name, value := range given {
		restored[name] = value
		if !strings.Contains(fmt.Sprint(value), secret.Hidden) {
			continue
		}
		if !reflect.DeepEqual(value, shown[name]) {
			return nil, fault.New(fault.InvalidArgument, "parameter %.80q has %s in place of a value, and is not as it is stored. Give its whole value.", name, secret.Hidden)
		}
		restored[name] = r.Params[name]
	}
	return restored, nil
}

func (s *Schedules) hideInLog(passwords []string) {
	for _, password := range passwords {
		s.stream.Secrets.Add(password)
	}
}

// typedAsPasswords names the parameters whose value the browser has seen in a password field, whatever they are called.
func (s *Schedules) typedAsPasswords(params map[string]any) (names []string) {
	for name, value := range params {
		if text, ok := value.(string); ok {
			if fromVault, typed := s.stream.Secrets.Among(text); slices.Contains(fromVault, text) || slices.Contains(typed, text) {
				names = append(names, name)
			}
		}
	}
	return names
}

// maskFor hides a schedule's passwords in what its runs give, as a script may return, log or throw one.
func maskFor(params map[string]any, private []string) *secret.Mask {
	mask := new(secret.Mask)
	for _, password := range passwordsIn(params, private) {
		mask.AddSparingly(password)
	}
	return mask
}

package recorder

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"spyglass/browser/steplog"
	"spyglass/internal/fault"
	"spyglass/internal/secret"
	"spyglass/internal/words"
)

// Parameter is an input of the recorded job.
type Parameter struct {
	Name, Type string
	// Value is the one that was used. A secret one must not be stored.
	Value  any
	Secret bool

	text string
	// typedAt is the first step that typed or chose just this value, if any did.
	typedAt int
	used    bool
	// field is the only one whose value it is, where others got the same.
	field string
	// enteredAt, if the caller says, are the only steps that enter it. It is then in no step before them.
	enteredAt []int
}

// isEnteredBy reports whether what a step types or chooses may be the parameter.
func (p *Parameter) isEnteredBy(step steplog.Step) bool {
	return p.enteredAt == nil || step.Kind != steplog.Action || slices.Contains(p.enteredAt, step.Number)
}

func (p *Parameter) comesAfter(step steplog.Step) bool {
	return p.enteredAt != nil && step.Number < slices.Min(p.enteredAt)
}

// isDistinctive reports whether a value is unlikely to turn up by chance, as 2 or Go would.
func (p *Parameter) isDistinctive() bool {
	return utf8.RuneCountInString(p.text) >= 5 || (utf8.RuneCountInString(p.text) >= 3 && strings.ContainsFunc(p.text, unicode.IsLetter))
}

// values finds the parameters' values in a job's steps.
type values struct {
	parameters []*Parameter
	secrets    Secrets
	// typed are all the texts that were entered, passwords aside.
	typed []string
	step  steplog.Step
	// field is the name of the element whose value is being read.
	field string
	// picked is set when a parameter has chosen the step's element.
	picked bool
}

// isTyped reports whether an argument's value is entered in the page, or looked for in it.
func isTyped(argument string) bool {
	return slices.Contains([]string{"value", "values", "text", "contains"}, argument)
}

func newValues(steps []steplog.Step, options Options) (*values, error) {
	v := &values{secrets: options.Secrets}
	for _, name := range slices.Sorted(maps.Keys(options.Parameters)) {
		if err := v.declare(name, options.Parameters[name]); err != nil {
			return nil, err
		}
		if at := options.EnteredAt[name]; len(at) > 0 {
			v.parameters[len(v.parameters)-1].enteredAt = at
		}
	}
	for _, step := range steps {
		eachValue(step.Arguments, func(name string, value any) {
			if text, ok := value.(string); ok && isTyped(name) && step.Kind == steplog.Action {
				v.typed = append(v.typed, text)
				if p := v.withText(text); p != nil && p.isEnteredBy(step) {
					p.typedAt = cmp.Or(p.typedAt, step.Number)
				}
			}
		})
	}
	// Passwords come first, as one may also stand in an earlier step's address.
	for _, step := range steps {
		eachValue(step.Arguments, func(_ string, value any) {
			if password, ok := value.(steplog.Password); ok {
				v.password(password)
			}
		})
	}
	return v, v.bindShortValues(steps)
}

func (v *values) declare(name string, value any) error {
	p := &Parameter{Name: name, Value: value, text: fmt.Sprint(value)}
	switch value.(type) {
	case string:
		p.Type = "string"
	case json.Number:
		p.Type = "number"
	case bool:
		p.Type = "boolean"
	default:
		return fault.New(fault.InvalidArgument, "Parameter %.80q must map to the text, number or boolean that was used, such as \"Broken hinge\".", name)
	}
	if strings.TrimSpace(p.text) == "" {
		return fault.New(fault.InvalidArgument, "Parameter %.80q is empty. Give the value that was used.", name)
	}
	if twin := v.withText(p.text); twin != nil {
		return fault.New(fault.InvalidArgument, "Parameters %.80q and %.80q have the same value, so they can't be told apart. Do the job with different values.", twin.Name, name)
	}
	v.parameters = append(v.parameters, p)
	return nil
}

func (v *values) withText(text string) *Parameter {
	if at := slices.IndexFunc(v.parameters, func(p *Parameter) bool { return p.text == text }); at >= 0 {
		return v.parameters[at]
	}
	return nil
}

var nameWord = regexp.MustCompile(`[a-z]+`)

// add declares a parameter that the caller didn't name, after some words.
func (v *values) add(about, fallback, kind, text string) *Parameter {
	base := cmp.Or(strings.Join(nameWord.FindAllString(strings.ToLower(about), 3), "_"), fallback)
	p := &Parameter{Name: base, Type: kind, Value: text, text: text}
	for n := 2; slices.ContainsFunc(v.parameters, func(other *Parameter) bool { return other.Name == p.Name }); n++ {
		p.Name = fmt.Sprintf("%s%d", base, n)
	}
	v.parameters = append(v.parameters, p)
	return p
}

// password is a secret's name if the secrets file has it, and else a parameter.
func (v *values) password(typed steplog.Password) text {
	value := typed.Reveal()
	at := slices.IndexFunc(v.parameters, func(p *Parameter) bool { return p.text == value && (p.Secret || p.typedAt == 0) })
	if name := v.secrets.SecretNamed(value); name != "" && at < 0 {
		return literal("{{secret:" + name + "}}")
	}
	if at < 0 {
		at = len(v.parameters)
		v.add(typed.Field, "password", "string", value)
	}
	p := v.parameters[at]
	p.Secret, p.used = true, true
	return text{{parameter: p}}
}

// hideTokens makes secret parameters of the credentials in an address.
func (v *values) hideTokens(address string) {
	u, err := url.Parse(address)
	if err != nil {
		return
	}
	query, _ := url.ParseQuery(u.RawQuery + "&" + u.Fragment) // What can be read of it will do.
	if password, has := u.User.Password(); has {
		query.Set("password", password)
	}
	for _, key := range slices.Sorted(maps.Keys(query)) {
		if token := query.Get(key); secret.IsCredential(key) && len(token) >= secret.MinLength && !secret.IsPlain(token) {
			p := v.withText(token)
			if p == nil {
				p = v.add(key, "token", "string", token)
			}
			p.Secret = true
		}
	}
}

// file is always a parameter, since a script can upload only what its caller passes.
func (v *values) file(path string) text {
	p := cmp.Or(v.withText(path), v.withText(filepath.Base(path)))
	if p == nil {
		p = v.add("", "file", "file", path)
	}
	p.Type, p.Value, p.text, p.used = "file", path, path, true
	return text{{parameter: p}}
}

func (v *values) begin(step steplog.Step) { v.step, v.picked = step, false }

// substitute returns a step's arguments with parameters in the place of their values.
func (v *values) substitute(arguments map[string]any) (substituted map[string]any, err error) {
	fields, isForm := arguments["fields"].([]any)
	if isForm {
		arguments, fields = with(arguments, "fields", nil), slices.Clone(fields)
	}
	v.field = fieldOf(arguments)
	substituted, _ = mapValues("", arguments, func(name string, value any) any {
		found, failure := v.inValue(name, value)
		err = cmp.Or(err, failure)
		return found
	}).(map[string]any)
	for i := 0; i < len(fields) && err == nil; i++ {
		entry, _ := fields[i].(map[string]any)
		fields[i], err = v.substitute(entry)
		substituted["fields"] = fields
	}
	return substituted, err
}

func (v *values) inValue(argument string, value any) (any, error) {
	switch value := value.(type) {
	case *steplog.Element:
		found := v.inElement(value)
		return found, v.checkTarget(found)
	case steplog.Password:
		if argument == "key" {
			return nil, errors.New("it presses one key of a password. Enter the whole of it with browser_fill")
		}
		return v.password(value), nil
	case bool:
		if p := v.withText(fmt.Sprint(value)); p != nil && argument == "checked" && v.isFor(p) {
			return v.use(p, asIs), nil
		}
	case string:
		return v.inString(argument, value)
	}
	return value, nil
}

// isFor reports whether a parameter may be the value of the field that is being read.
func (v *values) isFor(p *Parameter) bool {
	return (p.field == "" || p.field == v.field) && p.isEnteredBy(v.step)
}

func (v *values) inString(argument, value string) (any, error) {
	switch {
	case argument == "paths":
		return v.file(value), nil
	case argument == "url":
		return v.inAddress(value)
	case argument == "expression":
		return v.inCode(value)
	case isTyped(argument):
		return v.inTyped(value), nil
	case argument == "selector" || argument == "each":
		return v.inSelector(value), nil
	}
	return value, nil
}

// mapValues copies decoded JSON, and replaces each value that is no list or object.
func mapValues(name string, value any, replace func(name string, value any) any) any {
	switch value := value.(type) {
	case map[string]any:
		copied := make(map[string]any, len(value))
		for _, key := range slices.Sorted(maps.Keys(value)) {
			copied[key] = mapValues(key, value[key], replace)
		}
		return copied
	case []any:
		copied := make([]any, len(value))
		for i, item := range value {
			copied[i] = mapValues(name, item, replace)
		}
		return copied
	}
	return replace(name, value)
}

func (v *values) checkAllUsed(steps []int) error {
	for _, p := range v.parameters {
		if !p.used {
			return fault.New(fault.InvalidArgument, "Parameter %.80q was never used: in the %s that would be recorded, its value was not typed, chosen, "+
				"part of an address or the text that picked a row. Give it exactly as it was used, or leave it out.", p.Name, words.Count(len(steps), "step"))
		}
	}
	return nil
}

package recorder

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var (
	identifier = regexp.MustCompile(`^[\pL_][\pL\pN_]*$`)
	// taken are JavaScript's reserved words, and the names that generated code uses.
	taken = regexp.MustCompile(`^(arguments|await|break|case|catch|class|const|continue|debugger|default|delete|do|else|enum|eval|export|extends|false|finally|for|` +
		`function|if|implements|import|in|instanceof|interface|let|new|null|package|private|protected|public|return|static|super|switch|this|throw|true|try|typeof|` +
		`undefined|var|void|while|with|yield|browser|quote|log|run|results|page\d*|context|test|expect|process|String|JSON|RegExp|Promise|encodeURIComponent)$`)
)

// variable is a parameter's name in the code.
func variable(p *Parameter) string {
	if taken.MatchString(p.Name) {
		return p.Name + "$"
	}
	return p.Name
}

// dialect writes values as JavaScript.
type dialect struct {
	// quote wraps an expression so that it can stand in a selector.
	quote func(expression string) string
}

func (d dialect) value(value any) string {
	switch value := value.(type) {
	case string:
		return "'" + escape(value, '\'') + "'"
	case text:
		return d.text(value)
	case target:
		return d.text(value.selector())
	case []any:
		items := make([]string, len(value))
		for i, item := range value {
			items[i] = d.value(item)
		}
		return "[" + strings.Join(items, ", ") + "]"
	case map[string]any:
		return d.object(value)
	}
	written, _ := json.Marshal(value) // A number, a boolean or null.
	return string(written)
}

func (d dialect) object(object map[string]any) string {
	// A check says what comes of the call, so it reads best at the end.
	keys := slices.Sorted(maps.Keys(object))
	if at := slices.Index(keys, "expect"); at >= 0 {
		keys = append(slices.Delete(keys, at, at+1), "expect")
	}
	fields := make([]string, len(keys))
	for i, key := range keys {
		if fields[i] = key; key == "__proto__" {
			fields[i] = "['__proto__']"
		} else if !identifier.MatchString(key) {
			fields[i] = d.value(key)
		}
		fields[i] += ": " + d.value(object[key])
	}
	return "{ " + strings.Join(fields, ", ") + " }"
}

func (d dialect) text(t text) string {
	if len(t) == 1 && t[0].parameter != nil {
		return d.expression(t[0])
	}
	var plain, template strings.Builder
	flush := func() {
		template.WriteString(strings.ReplaceAll(escape(plain.String(), '`'), "${", `\${`))
		plain.Reset()
	}
	for _, s := range t {
		if plain.WriteString(s.literal); s.parameter != nil || s.quoted != nil {
			flush()
			template.WriteString("${" + d.expression(s) + "}")
		}
	}
	if template.Len() == 0 {
		return d.value(plain.String())
	}
	flush()
	return "`" + template.String() + "`"
}

func (d dialect) expression(s segment) string {
	if s.quoted != nil {
		return d.quote(d.text(s.quoted))
	}
	name := variable(s.parameter)
	switch s.spelling {
	case asComponent:
		return "encodeURIComponent(" + name + ")"
	case asPath:
		return name + ".split('/').map(encodeURIComponent).join('/')"
	case asCode:
		return "JSON.stringify(" + name + ")"
	default:
		return name
	}
}

// escape keeps a text on one line, inside one kind of quotes.
func escape(value string, quote rune) string {
	var escaped strings.Builder
	for _, r := range value {
		switch {
		case r == quote || r == '\\':
			escaped.WriteString(`\` + string(r))
		case r == '\n':
			escaped.WriteString(`\n`)
		case r == '\t':
			escaped.WriteString(`\t`)
		case !unicode.IsPrint(r):
			fmt.Fprintf(&escaped, `\u{%x}`, r)
		default:
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

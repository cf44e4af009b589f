// Package jstext writes texts as JavaScript, so that each stays a text.
package jstext

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// taken are JavaScript's reserved words, and the names that generated code uses.
var taken = regexp.MustCompile(`^(arguments|await|break|case|catch|class|const|continue|debugger|default|delete|do|else|enum|eval|export|extends|false|finally|for|` +
	`function|if|implements|import|in|instanceof|interface|let|new|null|package|private|protected|public|return|static|super|switch|this|throw|true|try|typeof|` +
	`undefined|var|void|while|with|yield|browser|quote|log|run|results|page\d*|context|test|expect|process|dialog|response|String|JSON|RegExp|encodeURIComponent)$`)

// Variable is the name that a parameter has in generated code.
func Variable(parameter string) string {
	if taken.MatchString(parameter) {
		return parameter + "$"
	}
	return parameter
}

// Part is a stretch of a text: a literal, or else the value of some code.
type Part struct{ Literal, Code string }

// String writes a string literal.
func String(text string) string { return "'" + escape(text, '\'') + "'" }

// Join writes an expression that joins some parts: a string, a template, or the code itself.
func Join(parts []Part) string {
	if len(parts) == 1 && parts[0].Code != "" {
		return parts[0].Code
	}
	var plain, template strings.Builder
	flush := func() {
		template.WriteString(strings.ReplaceAll(escape(plain.String(), '`'), "${", `\${`))
		plain.Reset()
	}
	for _, part := range parts {
		if plain.WriteString(part.Literal); part.Code != "" {
			flush()
			template.WriteString("${" + part.Code + "}")
		}
	}
	if template.Len() == 0 {
		return String(plain.String())
	}
	flush()
	return "`" + template.String() + "`"
}

// escape keeps a text on one line, inside one kind of quotes.
func escape(text string, quote rune) string {
	var escaped strings.Builder
	for _, r := range text {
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

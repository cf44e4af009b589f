package recorder

import (
	"errors"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"spyglass/internal/secret"
)

// text is a string in which parameters stand.
type text []segment

// segment is a literal, a parameter, or a text in quotes.
type segment struct {
	literal   string
	parameter *Parameter
	spelling  spelling
	quoted    text
}

// spelling is how a parameter is escaped for its place.
type spelling int

const (
	asIs spelling = iota
	// asComponent is for one segment of a path or a query's value, and asPath for several segments.
	asComponent
	asPath
	asCode
)

func literal(value string) text { return text{{literal: value}} }

// parameters lists those that stand in the text.
func (t text) parameters() (found []*Parameter) {
	for _, s := range t {
		if found = append(found, s.quoted.parameters()...); s.parameter != nil {
			found = append(found, s.parameter)
		}
	}
	return found
}

func (v *values) use(p *Parameter, how spelling) text {
	return v.accept(text{{parameter: p, spelling: how}})
}

func (v *values) accept(t text) text {
	for _, p := range t.parameters() {
		p.used = true
	}
	return t
}

// longestFirst lists the parameters that may stand inside a text. A password such as admin is sought only where it was typed as one.
func (v *values) longestFirst() []*Parameter {
	found := slices.DeleteFunc(slices.Clone(v.parameters), func(p *Parameter) bool {
		return p.Type == "file" || p.comesAfter(v.step) || (p.Secret && secret.IsPlain(p.text))
	})
	slices.SortStableFunc(found, func(a, b *Parameter) int { return len(b.text) - len(a.text) })
	return found
}

// replace puts a parameter wherever a literal has some letters as words of their own, and fits agrees.
func (t text) replace(letters string, with segment, fits func(before, after string) bool) (replaced text) {
	for _, s := range t {
		copied := 0
		for from := 0; s.literal != ""; {
			at := strings.Index(s.literal[from:], letters)
			if at < 0 {
				break
			}
			start, end := from+at, from+at+len(letters)
			before, after := s.literal[:start], s.literal[end:]
			if from = start + 1; !joins(before, letters) && !joins(letters, after) && fits(before, after) {
				replaced = append(replaced, segment{literal: s.literal[copied:start]}, with)
				copied, from = end, end
			}
		}
		s.literal = s.literal[copied:]
		replaced = append(replaced, s)
	}
	return slices.DeleteFunc(replaced, func(s segment) bool { return s.literal == "" && s.parameter == nil && s.quoted == nil })
}

// joins reports whether one text's end and the next one's start are parts of one word or number.
func joins(left, right string) bool {
	last, size := utf8.DecodeLastRuneInString(left)
	first, firstSize := utf8.DecodeRuneInString(right)
	isWordy := func(r rune) bool {
		return unicode.IsDigit(r) || r == '_' || (unicode.IsLetter(r) && !unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai))
	}
	beforeLast, _ := utf8.DecodeLastRuneInString(left[:len(left)-size])
	second, _ := utf8.DecodeRuneInString(right[firstSize:])
	inNumber := func(a, b, c rune) bool { return unicode.IsDigit(a) && (b == '.' || b == ',') && unicode.IsDigit(c) }
	return (isWordy(last) && isWordy(first)) || inNumber(beforeLast, last, first) || inNumber(last, first, second)
}

func anywhere(_, _ string) bool       { return true }
func alone(before, after string) bool { return before == "" && after == "" }

// inTyped finds parameters in a text that was entered. A short one that was also entered by itself means only that.
func (v *values) inTyped(value string) text {
	found := literal(value)
	if secret.HasPlaceholder(value) && v.withText(value) == nil {
		return found
	}
	for _, p := range v.longestFirst() {
		fits := anywhere
		if p.Type == "boolean" || (p.typedAt > 0 && !p.isDistinctive()) {
			fits = alone
		}
		if v.isFor(p) {
			found = found.replace(p.text, segment{parameter: p}, fits)
		}
	}
	return v.accept(found)
}

// mayRecur reports whether a parameter's value, met in an address or on the page, is taken to be that parameter.
// With isKey, the place says which thing a step is about, as an id does.
func (v *values) mayRecur(p *Parameter, isKey bool) bool {
	return p.Type != "boolean" && (p.isDistinctive() || p.typedAt < v.step.Number || (isKey && len(p.text) >= 3))
}

// inAddress finds parameters in an address: as its start, its host, or encoded in what follows.
func (v *values) inAddress(address string) (text, error) {
	v.hideTokens(address)
	end := 0
	if scheme := strings.Index(address, "://"); scheme >= 0 {
		end = scheme + len("://")
	}
	end += strings.IndexAny(address[end:]+"/", "/?#")
	site, rest := literal(address[:end]), literal(address[end:])
	for _, p := range slices.DeleteFunc(v.longestFirst(), func(p *Parameter) bool { return !v.mayRecur(p, true) }) {
		if tail, ok := strings.CutPrefix(address, p.text); ok && len(p.text) >= end && len(site.parameters()) == 0 {
			site, rest = text{{parameter: p}}, literal(tail)
			continue
		}
		site = site.replace(p.text, segment{parameter: p}, func(before, _ string) bool {
			return p.Secret || (p.typedAt == 0 && strings.HasSuffix(before, "://") && strings.ContainsFunc(p.text, unicode.IsLetter))
		})
		isValue := func(before, after string) bool {
			whole := strings.ContainsAny(before[max(0, len(before)-1):], "/=#") && (after == "" || strings.ContainsAny(after[:1], "/?&#"))
			return !strings.HasPrefix(after, "=") && (whole || p.isDistinctive())
		}
		escaped := url.QueryEscape(p.text)
		for _, form := range []string{escaped, strings.ReplaceAll(escaped, "+", "%20"), url.PathEscape(p.text)} {
			rest = rest.replace(form, segment{parameter: p, spelling: asComponent}, isValue)
		}
		how := asComponent
		if strings.Contains(p.text, "/") {
			how = asPath
		}
		for _, form := range []string{p.text, (&url.URL{Path: p.text}).EscapedPath()} {
			rest = rest.replace(form, segment{parameter: p, spelling: how}, isValue)
		}
	}
	found := slices.Concat(site, rest)
	return v.accept(found), v.checkAddress(found)
}

// inCode finds parameters in an expression, where one can stand only for a whole string.
func (v *values) inCode(expression string) (text, error) {
	found := literal(expression)
	for _, p := range v.longestFirst() {
		for _, quote := range []string{`"`, `'`, "`"} {
			found = found.replace(quote+p.text+quote, segment{parameter: p, spelling: asCode}, anywhere)
		}
		if p.isDistinctive() && slices.ContainsFunc(found, func(s segment) bool { return strings.Contains(s.literal, p.text) }) {
			return nil, errors.New("its code has the value of " + p.Name + ", but not as a string of its own. Leave it out with skip_steps")
		}
	}
	return v.accept(found), nil
}

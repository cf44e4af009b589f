package secret

import (
	"regexp"
	"slices"
	"strings"
)

// Names of headers, fields and parameters, in lower case and without punctuation.
var (
	credentialNames = []string{"pass", "pwd", "pw", "pin", "otp", "auth", "sig", "jwt", "cvc", "cvv", "csc", "totp", "jsessionid", "phpsessid"}
	credentialParts = []string{"password", "passwd", "passphrase", "passcode", "secret", "cardnumber", "ccnumber", "securitycode", "onetimecode", "verificationcode"}
	credentialEnds  = []string{"token", "cookie", "authorization", "apikey", "accesskey", "privatekey", "subscriptionkey", "credential", "signature"}
)

const maxNameBytes = 64

// IsCredential reports whether a header, a form field or a parameter of this
// name holds a credential.
func IsCredential(name string) bool {
	letters := make([]byte, 0, maxNameBytes)
	for _, c := range []byte(name[max(0, len(name)-maxNameBytes):]) {
		if lower := c | 0x20; 'a' <= lower && lower <= 'z' {
			letters = append(letters, lower)
		}
	}
	plain := string(letters)
	return slices.Contains(credentialNames, plain) ||
		slices.ContainsFunc(credentialParts, func(part string) bool { return strings.Contains(plain, part) }) ||
		slices.ContainsFunc(credentialEnds, func(end string) bool { return strings.HasSuffix(plain, end) })
}

// Header returns a header's value as it may be shown.
func Header(name, value string) string {
	if IsCredential(name) {
		return Hidden
	}
	return Scrub(value)
}

// Scrub hides the credentials that a text gives away by its form: the user and
// password of a URL, and the value of a credential in a query, a posted form,
// JSON or a line of headers.
func Scrub(text string) string {
	return hideSpans(text, func(at int) (start, end int) {
		switch text[at] {
		case '=':
			return assignedCredential(text, at)
		case ':':
			return labelledCredential(text, at)
		}
		return 0, 0
	})
}

// ScrubMembers hides only the text in "token": "value", which leaves code around it able to run.
func ScrubMembers(text string) string {
	return hideSpans(text, func(at int) (start, end int) {
		if text[at] == ':' && at > 0 && text[at-1] == '"' {
			if start, end = labelledCredential(text, at); start < end && text[start-1] == '"' {
				return start, end
			}
		}
		return 0, 0
	})
}

// nestedGrant is code or key in an address that is another's parameter.
var nestedGrant = regexp.MustCompile(`(?i)^%(?:3F|26)(?:code|key)%3D([\w.~-]+)`)

// ScrubWidely is Scrub for a log, which can spare what only may be a credential: a card's number, and code or key in an address.
func ScrubWidely(text string) string {
	text = hideCards(Scrub(text))
	return hideSpans(text, func(at int) (start, end int) {
		if text[at] == '%' {
			if nested := nestedGrant.FindStringSubmatchIndex(text[at:min(len(text), at+500)]); nested != nil {
				return at + nested[2], at + nested[3]
			}
		}
		if text[at] != '=' {
			return 0, 0
		}
		name := nameBefore(text, at)
		if before := at - len(name) - 1; before < 0 || strings.IndexByte("?&#;", text[before]) < 0 || !strings.EqualFold(name, "code") && !strings.EqualFold(name, "key") {
			return 0, 0
		}
		return valueAt(text, at+1, "&#\"<> \t\r\n")
	})
}

// hideSpans hides each span that find gives, which is asked at every byte.
func hideSpans(text string, find func(at int) (start, end int)) string {
	var shown strings.Builder
	copied := 0
	for at := 0; at < len(text); at++ {
		start, end := find(at)
		if start < end {
			shown.WriteString(text[copied:start])
			shown.WriteString(Hidden)
			copied, at = end, end-1
		}
	}
	if copied == 0 {
		return text
	}
	return shown.String() + text[copied:]
}

// assignedCredential finds the value in password=value, or in a multipart field.
func assignedCredential(text string, equals int) (start, end int) {
	if strings.HasSuffix(text[:equals], "form-data; name") {
		return multipartCredential(text, equals+1)
	}
	if !IsCredential(nameBefore(text, equals)) {
		return 0, 0
	}
	return valueAt(text, equals+1, "&#\"<> \t\r\n")
}

func multipartCredential(text string, quote int) (start, end int) {
	const blankLine = "\"\r\n\r\n"
	nameStart, nameEnd := valueAt(text, quote, "\r")
	if !IsCredential(text[nameStart:nameEnd]) || !strings.HasPrefix(text[nameEnd:], blankLine) {
		return 0, 0
	}
	start = nameEnd + len(blankLine)
	return start, until(text, start, "\r")
}

// labelledCredential finds the secret in ://user:password@, "password": "value"
// or Authorization: value.
func labelledCredential(text string, colon int) (start, end int) {
	after := len(text) - len(strings.TrimLeft(text[colon+1:], " "))
	switch {
	case strings.HasPrefix(text[colon:], "://"):
		start = colon + len("://")
		return start, start + strings.LastIndexByte(text[start:until(text, start, "/?#\"<> \t\r\n")], '@')
	case strings.HasSuffix(text[:colon], `"`):
		if IsCredential(nameBefore(text, colon-1)) && strings.IndexAny(text[after:min(after+1, len(text))], `"0123456789`) == 0 {
			return valueAt(text, after, ",}] \r\n")
		}
	case after > colon+1:
		name := nameBefore(text, colon)
		if line := colon - len(name); (line == 0 || text[line-1] == '\n') && IsCredential(name) {
			return after, until(text, after, "\r\n")
		}
	}
	return 0, 0
}

func nameBefore(text string, end int) string {
	start := end
	for start > max(0, end-maxNameBytes) && isNameByte(text[start-1]) {
		start--
	}
	return text[start:end]
}

func isNameByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || strings.IndexByte("_-%[]", c) >= 0
}

// valueAt finds the inside of a quoted value, or a bare one that ends at any of stops.
func valueAt(text string, at int, stops string) (start, end int) {
	if at == len(text) || text[at] != '"' && text[at] != '\'' {
		return at, until(text, at, stops)
	}
	for end = at + 1; end < len(text) && text[end] != text[at]; end++ {
		if text[end] == '\\' {
			end++
		}
	}
	return at + 1, min(end, len(text))
}

func until(text string, start int, stops string) int {
	if length := strings.IndexAny(text[start:], stops); length >= 0 {
		return start + length
	}
	return len(text)
}

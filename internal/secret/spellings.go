package secret

import (
	"encoding/json"
	"fmt"
	"html"
	"net/url"
	"strconv"
	"strings"
)

var (
	// A browser writes HTML out with fewer entities than Go does.
	htmlText      = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	htmlAttribute = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;")
)

// spellings are the forms that a value takes, by accident, in a URL, JSON and HTML.
func spellings(value string) []string {
	inJSON, _ := json.Marshal(value)
	quoted := strconv.Quote(value)
	return []string{
		value,
		url.QueryEscape(value), url.PathEscape(value),
		strings.ReplaceAll(percentEncode(value, "*-._ "), " ", "+"), // A submitted form.
		percentEncode(value, "!'()*-._~"),                           // encodeURIComponent.
		percentEncode(value, "!()*-._~"),                            // The same, once it is in a query.
		percentEncode(value, "!$%&()*+,-./:;=?@[\\]^_`{|}~"),        // Put in a query as it is.
		html.EscapeString(value), htmlText.Replace(value), htmlAttribute.Replace(value),
		string(inJSON[1 : len(inJSON)-1]), quoted[1 : len(quoted)-1],
	}
}

func percentEncode(value, kept string) string {
	var encoded strings.Builder
	for _, b := range []byte(value) {
		if 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' || '0' <= b && b <= '9' || strings.IndexByte(kept, b) >= 0 {
			encoded.WriteByte(b)
		} else {
			fmt.Fprintf(&encoded, "%%%02X", b)
		}
	}
	return encoded.String()
}

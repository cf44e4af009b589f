package activity

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// How PNG, JPEG and WebP files start in base64.
var imageStarts = []string{"iVBORw0KGgo", "/9j/", "UklGR"}

// holdsImage reports whether an image starts in this head of a JSON document.
func holdsImage(head []byte) bool {
	_, data, found := bytes.Cut(head, []byte(`"data":"`))
	return found && startsImage(string(data[:min(len(data), 16)]))
}

func startsImage(text string) bool {
	return slices.ContainsFunc(imageStarts, func(start string) bool { return strings.HasPrefix(text, start) })
}

func describeImage(text string) (description string, ok bool) {
	if strings.HasPrefix(text, "data:image/") {
		_, text, _ = strings.Cut(text, ";base64,")
	}
	if !startsImage(text) {
		return "", false
	}
	data, err := base64.StdEncoding.DecodeString(text)
	return describeBytes(data), err == nil
}

func describeBytes(data []byte) string {
	hash := sha256.Sum256(data)
	return fmt.Sprintf("(%s, %d bytes, sha256 %x)", http.DetectContentType(data), len(data), hash[:8])
}

// Package words fits numbers and long texts into messages.
package words

import "fmt"

// Count is a number with its regular noun: "1 step", "2 steps".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Shorten keeps that many characters of a text, and marks a cut.
func Shorten(text string, chars int) string {
	for at := range text {
		if chars == 0 {
			return text[:at] + "…"
		}
		chars--
	}
	return text
}

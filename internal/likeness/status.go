package likeness

import "regexp"

var (
	outcomeWord = regexp.MustCompile(`(?i)\b(\pL{2,}ed|sent|done|paid|chosen|success\pL*|thanks?)\b`)
	troubleWord = regexp.MustCompile(`(?i)n['’]t\b|\b(not?|nothing|never|cannot|error|fail\pL*|invalid|unable|already|required|wrong|denied|missing|must|please|try|sorry|expired|exceeded|locked|blocked|refused|unchanged|needed)\b`)
	undoingWord = regexp.MustCompile(`(?i)\b(delet|remov|cancel|discard|reject|declin|draft|queu|pend|un\pL+ed\b)`)
)

// TellsOfSuccess reports whether a page's message says that something was done.
func TellsOfSuccess(message string) bool {
	return outcomeWord.MatchString(message) && !troubleWord.MatchString(message)
}

// IsRewordedStatus reports whether a message is another way to say a recorded one: a success, and no more of an undoing than that was.
func IsRewordedStatus(recorded, shown string) bool {
	return TellsOfSuccess(shown) && undoingWord.MatchString(shown) == undoingWord.MatchString(recorded)
}

package secret

// hideCards hides each run of digits, in groups or not, that could be a payment card's number.
func hideCards(text string) string {
	return hideSpans(text, func(at int) (start, end int) {
		if text[at] < '2' || text[at] > '6' || (at > 0 && (isNameByte(text[at-1]) || text[at-1] == '.')) {
			return 0, 0
		}
		return at, cardEnd(text, at)
	})
}

// cardEnd is where the longest card's number that starts here ends, or 0.
func cardEnd(text string, start int) (end int) {
	const minDigits, maxDigits = 13, 19
	isDigit := func(at int) bool { return at < len(text) && '0' <= text[at] && text[at] <= '9' }
	digits := make([]int, 0, maxDigits)
	for at := start; isDigit(at) && len(digits) < maxDigits; at++ {
		digits = append(digits, int(text[at]-'0'))
		if isDigit(at + 1) {
			continue
		}
		if len(digits) >= minDigits && passesLuhn(digits) {
			end = at + 1
		}
		if isDigit(at+2) && (text[at+1] == ' ' || text[at+1] == '-' || text[at+1] == '+') {
			at++
		}
	}
	return end
}

func passesLuhn(digits []int) bool {
	sum := 0
	for i, digit := range digits {
		if (len(digits)-i)%2 == 0 {
			digit = digit*2/10 + digit*2%10
		}
		sum += digit
	}
	return sum%10 == 0
}

package llm

import (
	"regexp"
	"strconv"
	"strings"
)

// maxSmallBillions is the size up to which a model is small.
const maxSmallBillions = 9

// sizeInName finds the 8b of qwen3:8b, the 135M of SmolLM2-135M and the E4B of gemma-3n-E4B. In Qwen3-30B-A3B it finds 30.
var sizeInName = regexp.MustCompile(`(?i)(?:^|[-_:/ ]e?)(\d+(?:\.\d+)?b|\d{3}m)(?:$|[-_:. ])`)

// IsSmall reports whether the model's name says that it is small. No server tells that in a way that the others share.
func (m Model) IsSmall() bool {
	if m.small != nil {
		return *m.small
	}
	size := sizeInName.FindStringSubmatch(m.ID)
	if size == nil {
		return false
	}
	billions, isBillions := strings.CutSuffix(strings.ToLower(size[1]), "b")
	number, _ := strconv.ParseFloat(billions, 64)
	return !isBillions || number <= maxSmallBillions
}

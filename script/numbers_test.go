package script

import (
	"encoding/json"
	"testing"
)

func TestWhichNumbersAreSafe(t *testing.T) {
	for number, want := range map[json.Number]bool{
		"0": true, "9007199254740991": true, "-9007199254740991": true, "0.12345678901234567": true, "6.02214076e23": true, "-1E+21": true,
		"9007199254740992": false, "-9007199254740993": false, "1234567890123456800": false, "9007199254740993.0": false,
		"1000000000000000000000001": false, "1.2345678901234568e+24": false, "1e400": false,
	} {
		if isSafe(number) != want {
			t.Errorf("%s: want %v", number, want)
		}
	}
}

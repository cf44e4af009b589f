package secret

import (
	"errors"
	"strings"
	"time"

	"github.com/pquerna/otp"
	"github.com/pquerna/otp/totp"
)

// codeSuffix, after a secret's name, asks for its one-time code.
const codeSuffix = ".totp"

// minCodeLife is how long a code must still be good for, to outlast its typing and sending.
const minCodeLife = 3 * time.Second

// TOTP makes the one-time codes of an authenticator app.
type TOTP struct {
	// written is the seed as its owner gave it.
	written, seed string
	options       totp.ValidateOpts
}

// ParseTOTP reads a seed in base32, which sites show in groups, or an otpauth:// URI. Its error quotes neither.
func ParseTOTP(text string) (*TOTP, error) {
	errSeed := errors.New("it must be a key in base32 (A to Z and 2 to 7), or an otpauth://totp/ address that has one")
	t := &TOTP{written: strings.TrimSpace(text), options: totp.ValidateOpts{Period: 30, Digits: otp.DigitsSix}}
	if t.seed = t.written; strings.Contains(text, "://") {
		key, err := otp.NewKeyFromURL(t.written)
		if err != nil || key.Type() != "totp" || key.Period() == 0 || key.Period() > 3600 || key.Digits() < 6 || key.Digits() > 10 {
			return nil, errSeed
		}
		t.seed, t.options = key.Secret(), totp.ValidateOpts{Period: uint(key.Period()), Digits: key.Digits(), Algorithm: key.Algorithm(), Encoder: key.Encoder()}
	}
	t.seed = strings.ToUpper(strings.NewReplacer(" ", "", "-", "", "=", "").Replace(t.seed))
	// The shortest keys in use have 16 characters. A code that was pasted in a key's place is shorter.
	if _, err := totp.GenerateCodeCustom(t.seed, time.Now(), t.options); err != nil || len(t.seed) < 16 {
		return nil, errSeed
	}
	return t, nil
}

// code waits for the next one if this one is about to lapse.
func (t *TOTP) code() string {
	period := time.Duration(t.options.Period) * time.Second
	if left := period - time.Duration(time.Now().UnixNano())%period; left < minCodeLife {
		time.Sleep(left)
	}
	code, _ := totp.GenerateCodeCustom(t.seed, time.Now(), t.options) // The seed was tried when it was read.
	return code
}

// AsksOnlyForCodes reports whether a text has placeholders, and all are for one-time codes.
func (v Vault) AsksOnlyForCodes(text string) bool {
	matches := placeholder.FindAllStringSubmatch(text, -1)
	for _, match := range matches {
		if _, isCode := v.resolve(match[1]); !isCode {
			return false
		}
	}
	return len(matches) > 0
}

// resolve returns the secret that a placeholder names, and whether it asks for its code.
func (v Vault) resolve(written string) (name string, isCode bool) {
	if _, known := v[written]; known {
		return written, false
	}
	return strings.CutSuffix(written, codeSuffix)
}

// hidden are the texts that must never show.
func (s Secret) hidden() []string {
	if s.TOTP == nil {
		return []string{s.Value}
	}
	return []string{s.Value, s.TOTP.written, s.TOTP.seed, strings.ToLower(s.TOTP.seed)}
}

package browser

import (
	"context"
	"slices"
	"time"

	"spyglass/internal/secret"
)

// maxCallerPasswords bounds the passwords that a session remembers as its caller's own.
const maxCallerPasswords = 100

// secretEcho is how long a page may take to send on a key of a secret.
const secretEcho = time.Second

// expandAndMaskSecrets fills in the secrets of a text, and sees to it that a credential reaches no log.
func (a *action) expandAndMaskSecrets(ctx context.Context, f *field, text string) (string, error) {
	s := a.tab.session
	a.hasHiddenChange = f.Credential // Its line stays as it was.
	isCode := s.browser.options.Secrets.AsksOnlyForCodes(text)
	text, isSecret, err := s.browser.options.Secrets.Expand(text, secret.Destination{Origin: f.Origin, Private: f.Password})
	if !isSecret && (f.Password || f.Credential) {
		s.call.noteCredential(f.Name)
	}
	if isSecret || f.Password || f.Credential {
		s.update(func() { s.typingSecretUntil = time.Now().Add(secretEcho + time.Duration(len(text))*secretEcho/20) })
	}
	switch {
	case err != nil:
		return "", err
	case isCode:
		// It is no password: the page may space it out, or spread it over boxes.
		f.Credential, a.hasHiddenChange = true, true
		s.secrets.Add(text)
		s.browser.options.Stream.Secrets.Add(text)
		return text, f.call(ctx, nil, "concealCode")
	case isSecret:
		f.Password = true
		if err := f.document.learnSecrets(ctx); err != nil {
			return "", err
		}
		return text, f.call(ctx, nil, "conceal")
	case f.Password:
		if secret.MayBeText(text) {
			s.update(func() {
				s.callerPasswords = append(s.callerPasswords[max(0, len(s.callerPasswords)-maxCallerPasswords):], text)
			})
		}
		s.hide(text)
	case f.Credential:
		s.browser.options.Stream.Secrets.Add(text)
		if f.Key != "" && text != "" && len(text) < secret.MinLength {
			s.browser.options.Stream.Secrets.Add(f.Key + "=" + text) // Alone, it is too short to look for.
		}
	}
	return text, nil
}

// hide keeps a password out of every log, and out of this session's replies. A common word that the
// caller typed is masked only in logs, since masking it would garble replies.
func (s *session) hide(password string) {
	s.browser.options.Stream.Secrets.Add(password)
	if !locked(s, func() bool { return slices.Contains(s.callerPasswords, password) }) {
		s.secrets.AddSparingly(password)
	}
}

// learnSecrets tells the page's script the secrets of its own site, so that nothing can guess at them there.
func (d *document) learnSecrets(ctx context.Context) error {
	vault := d.tab.session.browser.options.Secrets
	if d.knowsSecrets || len(vault) == 0 {
		return nil
	}
	d.knowsSecrets = true
	var origin string
	err := d.call(ctx, &origin, "ownOrigin")
	var known []map[string]any
	for _, name := range vault.NamesFor(hostOf(origin)) {
		if value := vault[name].Value; value != "" {
			known = append(known, map[string]any{"value": value, "common": secret.IsCommon(value)})
		}
	}
	if err == nil && len(known) > 0 {
		err = d.call(ctx, nil, "learnSecrets", known)
	}
	d.knowsSecrets = err == nil
	return err
}

// withSecretsDotted makes a picture of the page while its secrets, and its shown passwords, are drawn as dots.
func (t *tab) withSecretsDotted(ctx context.Context, picture func(context.Context) error) error {
	var dotted []*document
	defer func() {
		for _, d := range dotted {
			_ = d.call(ctx, nil, "undotSecrets") // At worst they stay dots.
		}
	}()
	if err := t.everyDocument(ctx, func(d *document) error {
		var found bool
		err := d.call(ctx, &found, "dotSecrets")
		if found {
			dotted = append(dotted, d)
		}
		return err
	}); err != nil {
		return err
	}
	return t.runCommands(ctx, t.cdp, walkTimeout, picture)
}

// SecretNamed returns the name of the secret that has a value, or "".
func (h Handle) SecretNamed(value string) string { return h.browser.options.Secrets.NameOf(value) }

// HoldsSecret reports whether a text has a secret, or a password that this session has met, other than a common word.
func (h Handle) HoldsSecret(text string) bool { return h.Mask().HasUncommon(text) }

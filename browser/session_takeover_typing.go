package browser

import (
	"context"
	"net/url"

	"spyglass/browser/fieldvalue"
	"spyglass/browser/key"
	"spyglass/internal/secret"
)

// maxTypedRunes bounds what is remembered of a person's typing in one field.
const maxTypedRunes = 1000

// person is what a session knows of someone who has taken over. A password can't always be recognised in time,
// so nothing that the page sends or prints is kept while they are there. The session's lock guards it.
type person struct {
	// inControl lasts from a handoff, or their first key, until a program acts again.
	inControl bool
	// typed is what they have typed since they last left a field.
	typed []rune
	// plain is set if the field is known to hold no credential.
	plain bool
}

// setPersonInControlLocked records whether a person controls the session, and withholds logging while they do.
func (s *session) setPersonInControlLocked(present bool) {
	if s.hideTypingLocked(); s.person.inControl != present {
		s.person = person{inControl: present}
		s.browser.options.Stream.Withhold(s.name, present)
	}
}

// hideTypingLocked hides what has been typed so far.
func (s *session) hideTypingLocked() { s.hideTyped(string(s.person.typed), s.person.plain) }

func (s *session) hideTyped(text string, plain bool) {
	s.browser.options.Stream.Secrets.Add(text)
	if !plain {
		s.secrets.AddSparingly(text)
		s.uncopyable.AddSparingly(text)
	}
	// A page may have kept each start of a password, to send later.
	const maxPassword = 64
	for end := range text {
		if start := text[:end]; !plain && len(text) <= maxPassword && !secret.IsCommon(start) {
			s.browser.options.Stream.Secrets.Add(start)
			s.secrets.Add(start)
		}
	}
}

// hideQueryLocked hides what a person typed in the address of a page that it led to, where the page may have reworded it.
func (s *session) hideQueryLocked(address string) {
	parsed, err := url.Parse(address)
	if err != nil || !s.person.inControl || parsed.RawQuery == "" {
		return
	}
	s.browser.options.Stream.Secrets.Add("?" + parsed.RawQuery)
	for _, values := range parsed.Query() {
		if typed := fieldvalue.Letters(string(s.person.typed)); typed != "" && fieldvalue.Letters(values[0]) == typed {
			s.hideTyped(values[0], s.person.plain)
		}
	}
}

// endTyping reads the field in which a person last typed, since a program is about to go on.
func (t *tab) endTyping(ctx context.Context) {
	if locked(t.session, func() bool { return t.session.person.typed != nil && t.session.tabWithDialogLocked() == nil }) {
		ctx, cancel := context.WithTimeout(ctx, answerTimeout)
		defer cancel()
		t.notePerson(ctx, Input{Type: "down"})
	}
}

// notePerson follows a person's input, before the page gets it.
func (t *tab) notePerson(ctx context.Context, in Input) {
	s := t.session
	types := (in.Text != "" && in.Key != key.Enter.Name) || (in.Type == "keydown" && (in.Key == "Backspace" || in.Key == "Delete"))
	leaves := in.Type == "down" || (in.Type == "keydown" && (in.Key == "Enter" || in.Key == "Tab"))
	typing := locked(s, func() bool { return s.person.typed != nil })
	if !types && !leaves {
		return
	}
	var field personsField
	if leaves || !typing {
		field = t.personsField(ctx)
	}
	s.update(func() {
		p := &s.person
		switch {
		case leaves && typing:
			s.hideTypingLocked()
			s.hideTyped(field.Value, field.Plain) // It differs from the keys if they moved the caret.
			p.typed = nil
		case leaves:
		case !typing:
			s.setPersonInControlLocked(true)
			p.typed, p.plain = []rune(in.Text), field.Plain
		case in.Key == "Backspace":
			p.typed = p.typed[:max(0, len(p.typed)-1)]
		case len(p.typed) < maxTypedRunes:
			p.typed = append(p.typed, []rune(in.Text)...)
		}
	})
}

type personsField struct {
	Value string
	Plain bool
}

// personsField reads the field that has the focus. Asking each frame also has it note its password fields, before one is shown.
func (t *tab) personsField(ctx context.Context) (field personsField) {
	t.eachDocumentWithoutTurn(ctx, func(d *watchedDocument) error {
		var here *personsField
		err := d.call(ctx, &here, "personsField")
		if err == nil && here != nil {
			field = *here
		}
		return err
	})
	return field
}

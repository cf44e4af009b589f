package web

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"spyglass/internal/fault"
	"spyglass/internal/passage"
	"spyglass/internal/readable"
	"spyglass/internal/relevant"
)

// Page is a page or a file as text, or a part of one.
type Page struct {
	URL, Title string
	Status     int
	Rendered   bool
	// Notes say what the reader would otherwise miss, such as that the body was cut.
	Notes []string
	passage.Part
	// Brief is the part with its links shortened, if that saves enough to be worth saying so.
	Brief string
	// Outline lists the headings outside a first part, with their cursors.
	Outline string
	// Links are set only by [Client.Visit].
	Links []readable.Link

	asked string
	// start is where the text that was asked for starts, if hasStart.
	start      int
	hasStart   bool
	isMarkdown bool
	// hasRest is set when the text is only a page's main content.
	hasRest bool
}

func (p Page) with(document readable.Document) Page {
	p.Title, p.Text, p.Notes, p.isMarkdown = document.Title, document.Markdown, append(p.Notes, document.Notes...), true
	p.start, p.hasStart, p.Links = document.Start, document.HasStart, document.Links
	return p
}

// Part returns a part of what read gives, and keeps a copy for the cursor. name tells it from other texts.
func (c *Client) Part(name string, w Window, read func() (Page, error)) (Page, error) {
	at, err := w.open()
	if err != nil {
		return Page{}, err
	}
	page, kept := c.pages.get(at.copyID)
	if !kept || page.asked != name && strings.Split(page.URL, "#")[0] != name {
		if page, err = read(); err != nil {
			return Page{}, err
		}
		page.asked, kept = name, false
		id := copyID(name, page.Text)
		if at.copyID != "" && at.copyID != id {
			return Page{}, fault.New(fault.InvalidArgument, "The cursor is for another page, or for a copy that has expired and has since changed. Start over with no cursor.")
		}
		at.copyID = id
	}
	whole := page
	if w.Cursor == "" && page.start > 0 {
		at.place = passage.CursorAt(page.start)
		page.Notes = append(slices.Clip(page.Notes), fmt.Sprintf("%d characters are above, from cursor=%s", utf8.RuneCountInString(page.Text[:page.start]), at.to(0)))
	}
	if page.Part, err = at.cut(whole.Text, w.MaxChars); err != nil {
		return Page{}, err
	}
	isWhole := len(page.Text) == len(whole.Text)
	if !isWhole && !kept {
		c.pages.put(at.copyID, whole, len(whole.Text))
	}
	if !isWhole && w.Cursor == "" && page.isMarkdown {
		page.Outline = passage.Outline(relevant.Headings(whole.Text), page.Part, len(page.Text)/8, at.to)
	}
	if page.isMarkdown {
		page.Brief = shortenLinks(page.Text, page.URL, strings.Count(whole.Text[:page.Start], "\n```")%2 == 1)
	}
	return page, nil
}

// narrow hides the secrets, and keeps what a query asks for, or notes where a fragment's section starts.
func (c *Client) narrow(page Page, query, fragment string, maxChars int) Page {
	above := c.mask.Text(page.Text[:page.start])
	page.Text = c.mask.Text(page.Text)
	if page.start = 0; query != "" {
		var notes []string
		page.Text, notes = relevant.Passages(page.Text, query, maxChars)
		page.Notes = append(page.Notes, notes...)
		return page
	}
	// These are an application's routes, and a browser's search for words.
	if fragment == "" || fragment == "top" || strings.ContainsAny(fragment[:1], "/!:") {
		return page
	}
	headings := relevant.Headings(page.Text)
	if page.hasStart {
		page.start = min(len(above), len(page.Text))
	} else if at := slices.IndexFunc(headings, func(h passage.Heading) bool { return letters(h.Text) == letters(fragment) }); at >= 0 {
		page.start = headings[at].Offset
	} else {
		page.Notes = append(page.Notes, fmt.Sprintf("No section is named #%.80s, so the text is given from its start.", fragment))
	}
	return page
}

// letters is the same for a heading and the fragment that is made of it, as for "Page 3" and a PDF's page=3.
func letters(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) }), "")
}

package snapshot

import (
	"strconv"
	"strings"

	"spyglass/internal/notation"
)

// draft is a line in the making, with what the passes need to know about it.
type draft struct {
	indent, marker, body string
	opens                string
	// mentions have their offsets in body.
	mentions []mention
	// region tells lines of one nav or menu from those of the next.
	region                                  int
	heading, linksOnly, modal, isScrolledTo bool
	// continuesItem is set on the lines of a list's item after its first.
	continuesItem bool
}

// renderer folds tokens into lines.
type renderer struct {
	lines []draft
	open  []Token

	current  draft
	body     strings.Builder
	hasProse bool
	// spaced is whether a space is due before the next word.
	spaced bool

	regions, rows, cells, indents, modals, items int
	inCode                                       bool
}

// Render lays out a captured page.
func Render(tokens []Token) *Page {
	var r renderer
	for _, token := range tokens {
		r.take(token)
	}
	r.endLine()
	return newPage(joinLinks(modalFirst(r.lines)))
}

func (r *renderer) take(token Token) {
	switch token.Kind {
	case Prose:
		r.prose(token.Text)
	case Struck:
		r.prose(token.struck())
	case Formula:
		r.prose(notation.FormulaIn(token.Text))
	case Widget:
		r.control(token.Control)
	case Image:
		r.word("img "+Quote(token.Text), true)
	case Note:
		r.word("("+Escape(token.Text)+")", true)
	case BlockEdge:
		r.edge()
	case LineBreak:
		if r.inCode {
			r.prose("\n")
		} else {
			r.edge()
		}
	case ScrolledTo:
		r.current.isScrolledTo = true
	case End:
		if last := len(r.open) - 1; last >= 0 {
			token, r.open = r.open[last], r.open[:last]
			r.leave(token)
		}
	default:
		r.open = append(r.open, token)
		r.enter(token)
	}
}

func (r *renderer) enter(token Token) {
	if token.Kind == Item {
		r.items++
	}
	switch {
	case token.Kind == Script:
		before, _ := token.marks()
		r.prose(before)
	case token.Kind == Dialog || token.Kind == Frame:
		r.enterBox(token)
	case token.Kind == Row:
		r.edge()
		r.rows++
	case r.rows > 0:
		// A row is one line, whatever its cells hold.
		if token.Kind == Cell {
			r.word("|", true)
			r.cells++
		}
	case token.Kind == Code:
		r.endLine()
		r.add("```")
		r.inCode = true
	case token.Kind == Heading:
		r.endLine()
		r.current.marker, r.current.heading = strings.Repeat("#", min(max(token.Number, 1), 6))+" ", true
	case token.Kind == Item && r.current.marker == "" && token.Number > 0:
		r.current.marker = strconv.Itoa(token.Number) + ". "
	case token.Kind == Item && r.current.marker == "":
		r.current.marker = bullet
	case token.Kind == Region:
		r.endLine()
		r.regions++
		r.current.marker, r.current.opens = token.Text+": ", token.Text
	}
}

func (r *renderer) enterBox(token Token) {
	r.endLine()
	title := "frame"
	if token.Kind == Dialog {
		title = "dialog"
		r.modals += token.Number
	}
	if r.current.opens = title; token.Text != "" {
		title += " " + Quote(token.Text)
	}
	r.add(title + ":")
	r.indents++
}

func (r *renderer) leave(token Token) {
	if token.Kind == Item {
		defer func() { r.items-- }()
	}
	switch {
	case token.Kind == Script:
		_, after := token.marks()
		r.prose(after)
	case token.Kind == Dialog || token.Kind == Frame:
		r.leaveBox(token)
	case token.Kind == Row:
		if r.rows--; r.rows == 0 {
			r.endRow()
		}
	case r.rows > 0 && token.Kind == Cell:
		for range token.Number {
			r.word("|", true)
		}
	case r.rows > 0 || token.Kind == Cell:
	case token.Kind == Code:
		r.endLine()
		r.inCode = false
		r.add("```")
	default:
		r.endLine()
		r.current.marker, r.current.opens, r.current.heading = "", "", false
		if token.Kind == Region {
			r.regions++
		}
	}
}

func (r *renderer) leaveBox(token Token) {
	r.endLine()
	r.indents--
	if last := len(r.lines) - 1; r.lines[last].indent == r.indent() {
		r.lines = r.lines[:last] // Nothing followed its title.
	}
	if token.Kind == Dialog {
		r.modals -= token.Number
	}
}

func (r *renderer) endRow() {
	if r.cells > 0 {
		r.word("|", true)
	}
	if strings.Trim(r.body.String(), "| ") == "" {
		r.body.Reset()
	}
	r.cells = 0
	r.endLine()
}

func (r *renderer) prose(text string) {
	text = strings.Map(legible, text)
	if r.inCode {
		r.code(text)
		return
	}
	r.spaced = r.spaced || strings.TrimLeft(text, " \t\n") != text
	escape := Escape
	if r.body.Len() == 0 {
		escape = EscapeLine
	}
	words := escape(text)
	if words == "" {
		return
	}
	if r.cells > 0 {
		words = strings.ReplaceAll(words, "|", `\|`)
	}
	r.word(words, false)
	r.spaced = strings.TrimRight(text, " \t\n") != text
}

func (r *renderer) code(text string) {
	if r.spaced {
		text, r.spaced = " "+strings.TrimPrefix(text, " "), false
	}
	for piece := range strings.Lines(text) {
		if r.body.Len() == 0 && reservedInCode.MatchString(piece) {
			r.body.WriteByte('\\')
		}
		content, ended := strings.CutSuffix(piece, "\n")
		r.append(breakRefs(content))
		r.hasProse = true
		if ended {
			r.add(strings.TrimRight(r.body.String(), " \t"))
		}
	}
}

func (r *renderer) control(c *Control) {
	if c.Role == "link" {
		hadProse := r.hasProse
		r.mention(c, c.String(), len(c.States) > 0 || c.Value != "")
		r.hasProse = hadProse
		return
	}
	if r.body.Len() == 0 && r.current.marker == bullet {
		r.current.marker = ""
	}
	if c.IsField() && len(r.current.mentions) > 0 {
		r.edge()
	}
	if r.rows > 0 && len(c.Options) > 0 {
		// Without brackets, the options would read as further cells.
		r.mention(c, strings.TrimSuffix(c.String(), c.choices())+"("+c.choices()+")", true)
	} else {
		r.mention(c, c.String(), true)
	}
	if c.IsField() {
		r.edge()
	}
}

// mention adds a control's text, and notes where its ref is.
func (r *renderer) mention(c *Control, text string, apart bool) {
	r.word(text, apart)
	r.current.mentions = append(r.current.mentions, mention{c, r.body.Len() - len(text) + len(c.beforeRef())})
}

// word adds to the line. One that stands apart has a space on both sides.
func (r *renderer) word(text string, apart bool) {
	if (r.spaced || apart) && r.body.Len() > 0 {
		r.body.WriteByte(' ')
	}
	r.append(text)
	r.spaced, r.hasProse = apart, true
}

// append keeps two pieces of a page's text from spelling a ref between them.
func (r *renderer) append(text string) {
	if text != "" && text[0] >= '0' && text[0] <= '9' && strings.HasSuffix(strings.TrimRight(r.body.String(), "0123456789"), "e") {
		r.body.WriteByte('\\')
	}
	r.body.WriteString(text)
}

// edge is where a block starts or ends.
func (r *renderer) edge() {
	if r.rows > 0 {
		r.spaced = true
	} else {
		r.endLine()
	}
}

func (r *renderer) endLine() {
	if r.body.Len() > 0 {
		r.current.linksOnly = !r.hasProse && !r.current.heading
		r.add(r.body.String())
	}
}

func (r *renderer) add(body string) {
	l := r.current
	l.body, l.indent, l.region, l.modal = body, r.indent(), r.regions, r.modals > 0
	l.continuesItem = r.items > 0 && l.marker == ""
	r.lines = append(r.lines, l)
	r.current, r.hasProse, r.spaced = draft{}, false, false
	r.body.Reset()
}

func (r *renderer) indent() string { return strings.Repeat("  ", min(r.indents, 8)) }

package snapshot

import "slices"

const (
	bullet    = "* "
	maxJoined = 400
)

// modalFirst puts an open modal at the top, where a reader then starts.
func modalFirst(lines []draft) []draft {
	if !slices.ContainsFunc(lines, func(l draft) bool { return l.modal }) {
		return lines
	}
	var modal, behind []draft
	for _, l := range lines {
		l.isScrolledTo = false
		if l.modal {
			modal = append(modal, l)
		} else {
			behind = append(behind, l)
		}
	}
	return slices.Concat(modal, []draft{{body: "behind the dialog:"}}, behind)
}

// joinLinks puts a menu's links on one line, which saves two tokens a link.
func joinLinks(lines []draft) []draft {
	joined := lines[:0]
	for i, l := range lines {
		if l.linksOnly && l.marker == bullet {
			if headsText(lines[i+1:]) {
				l.linksOnly = false
			} else {
				l.marker = ""
			}
		}
		if n := len(joined); n > 0 && l.linksOnly && l.marker == "" && !l.isScrolledTo {
			if last := &joined[n-1]; last.linksOnly && last.region == l.region && last.indent == l.indent && len(last.body)+len(l.body) < maxJoined {
				last.mentions = append(last.mentions, shifted(l.mentions, len(last.body)+1)...)
				last.body += " " + l.body
				continue
			}
		}
		joined = append(joined, l)
	}
	return joined
}

// headsText reports whether an item goes on with prose, as a search result does. Joined to
// the link before it, its link would leave a reader to guess which the prose is about.
func headsText(rest []draft) bool {
	return len(rest) > 0 && rest[0].continuesItem && len(rest[0].mentions) == 0
}

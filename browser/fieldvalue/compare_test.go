package fieldvalue

import "testing"

func TestSameText(t *testing.T) {
	for _, c := range []struct {
		editor, meant, held string
		same                bool
	}{
		{"", "204512", "20-45-12", true},
		{"", "12500", "12,500", true},
		{"", "1234567.5", "1.234.567,50 €", true},
		{"", "12.5", "$12.50", true},
		{"", "1.125", "1,125", true},
		{"", "7", "07", true},
		{"", "5551234567", "+1 (555) 123-4567", true},
		{"", "5551234567", "555 123 4567", true},
		{"", "5551234567", "555.123.4567", true},
		{"", "4111111111111111", "4111 1111 1111 1111", true},
		{"", "2026-03-04", "March 4, 2026", true},
		{"", "My Repo", "my-repo", true},
		{"", "", "__/__", true},
		{"", "0930", "09.30", true},
		{"", "example.org", "https://example.org/", true},
		{"", "2026-03-04", "Wed, 4 Mar 2026", true},
		{"", "$1,200.50", "1200.5", true},
		{"", "(555) 123-4567", "5551234567", true},
		{"", "$12.50", "1250", false},
		{"", "-1,200.50", "1,200.50", false},
		{"", "ann-lee+x@a-b.com", "annleex@ab.com", false},
		{TextArea, "ssh-rsa AAAb", "ssh-rsa aaab", false},
		{"", "1250", "12.50", false},
		{"", "12.50", "1,250", false},
		{"", "12.5", "125", false},
		{"", "-5", "5", false},
		{"", "12", "112", false},
		{"", "4111111111111111", "4111111111111112", false},
		{"", "2026-03-04", "March 5, 2026", false},
		{"", "!!!", "", false},
		{"", "", "old", false},
		{TextArea, "a\r\nb\n", "a\nb", true},
		{TextArea, "if a:\n  b", "if a:\n    b", false},
		{DrawnEditor, "f(1)\n", "f(1)", true},
		{DrawnEditor, "f(1)", "f(1))", false},
		{RichEditor, `**It's** "so"`, "It’s “so”", true},
		{RichEditor, "f(1)", "f(1))", false},
	} {
		if got := Same(c.editor, c.meant, c.held); got != c.same {
			t.Errorf("sameText(%q, %q, %q) = %v", c.editor, c.meant, c.held, got)
		}
	}
}

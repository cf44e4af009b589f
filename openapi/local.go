package openapi

// LocalTraitsKey holds each operation's [LocalTraits] in the short specification that a [Client] reads.
const LocalTraitsKey = "x-spyglass-local"

// LocalTraits are the traits that only the server's own runs act on. The published
// specification leaves them out, so they can change between releases.
type LocalTraits struct {
	// Binary is set when the reply is an image or a file.
	Binary bool   `json:"binary,omitempty"`
	Quotes Quotes `json:"quotes,omitempty"`
}

// Quotes says which page the text of a reply comes from, so that research can check a citation against it.
type Quotes int

// The sources of a reply's text.
const (
	// QuotesURL is the page in the reply's url field, or none if it has no such field.
	QuotesURL Quotes = iota
	// QuotesActiveTab is the same, but the active tab when the reply has no url.
	QuotesActiveTab
	// QuotesNothing is for text that the caller can shape, such as a script's value, or that mixes pages.
	QuotesNothing
	// QuotesPassages is for a reply whose passages each name their page.
	QuotesPassages
)

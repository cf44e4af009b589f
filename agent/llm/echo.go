package llm

import (
	"fmt"
	"strings"
)

// The places where servers put reasoning.
const (
	inReasoningContent = "reasoning_content"
	inReasoning        = "reasoning"
	inDetails          = "reasoning_details"
	inContentParts     = "content"
)

// Echo is the reasoning that a server sent apart from a reply's text, and wants back in the same
// place. It never holds <think> text, which the server did not know for reasoning.
type Echo struct {
	place, text string
	// details are OpenRouter's blocks. They may be signed, so they go back unaltered.
	details []object
	// written is the whole text of a reply whose calls the server did not parse. Its chat template may well drop them, so they go back as text.
	written string
}

// Size is the most bytes that it adds to a prompt. Many servers leave it out of theirs.
func (e Echo) Size() int {
	size := 0
	for _, detail := range e.details {
		size += len(textOf(detail))
	}
	return max(size, len(e.text)) + len(e.written)
}

// Shortened keeps only the start of the unsigned reasoning, since servers demand that some is there.
func (e Echo) Shortened() Echo {
	e.text = fmt.Sprintf("%.200s", e.text)
	return e
}

func (e Echo) addTo(message object, said string) {
	if len(e.details) > 0 {
		message[inDetails] = e.details
	}
	switch {
	case e.place == inContentParts:
		parts := []object{{"type": "thinking", "thinking": []object{{"type": "text", "text": e.text}}}}
		if said != "" {
			parts = append(parts, object{"type": "text", "text": said})
		}
		message["content"] = parts
	case e.place == inReasoning && len(e.details) > 0: // The details hold the same text.
	case e.place != "":
		message[e.place] = e.text
	}
}

// textField names the field of a reasoning_details block that arrives in pieces, if it has one.
func textField(detail object) string {
	switch detail["type"] {
	case "reasoning.text":
		return "text"
	case "reasoning.summary":
		return "summary"
	}
	return ""
}

func textOf(detail object) string {
	text, _ := detail[textField(detail)].(string)
	return text
}

// joinDetails puts the streamed pieces of each block together, as a signature covers the whole block.
func joinDetails(pieces []object) (blocks []object) {
	var text strings.Builder
	for _, piece := range pieces {
		if piece == nil {
			continue
		}
		if len(blocks) == 0 || !continues(blocks[len(blocks)-1], piece) {
			blocks = append(blocks, object{})
			text.Reset()
		}
		block := blocks[len(blocks)-1]
		for name, value := range piece {
			if _, has := block[name]; !has || value != nil && value != "" {
				block[name] = value
			}
		}
		if text.WriteString(textOf(piece)); text.Len() > 0 {
			block[textField(piece)] = text.String()
		}
	}
	return blocks
}

func continues(block, piece object) bool {
	signature, _ := block["signature"].(string)
	blockIndex, _ := block["index"].(float64)
	pieceIndex, _ := piece["index"].(float64)
	return signature == "" && textField(piece) != "" && textField(piece) == textField(block) && blockIndex == pieceIndex
}

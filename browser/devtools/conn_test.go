package devtools

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"testing"
)

// No known event makes a handler panic, so this is no test of the binary.
func TestAPanicInAHandlerSparesTheConnection(t *testing.T) {
	fromBrowser, answers := io.Pipe()
	commands, toBrowser := io.Pipe()
	traced := make(chan string, 10)
	conn := Open(Pipe(fromBrowser, toBrowser), Handlers{"Page.odd": func(json.RawMessage) { panic("odd") }},
		func(_, kind, method string, _ json.RawMessage) { traced <- kind + " " + method })
	defer conn.Close()
	go func() {
		_, _ = bufio.NewReader(commands).ReadBytes(0)
		fmt.Fprint(answers, `{"method":"Page.odd","params":{}}`+"\x00"+`{"id":1,"result":{}}`+"\x00")
	}()
	if err := conn.Root.Post("Page.enable", nil).Wait(t.Context(), nil); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"command Page.enable", "event Page.odd", "panic Page.odd", "result Page.enable"} {
		if got := <-traced; got != want {
			t.Errorf("traced %q, want %q", got, want)
		}
	}
}

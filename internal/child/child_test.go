package child

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"

	"go.uber.org/goleak"
)

var (
	echo = Program{Name: "echo", Main: func(parent *Conn) error {
		var text string
		if err := parent.Receive(&text); err != nil {
			return err
		}
		return parent.Send(append(os.Environ(), text))
	}}
	refuse = Program{Name: "refuse", Main: func(*Conn) error { return errors.New("not today") }}
	spin   = Program{Name: "spin", Main: func(parent *Conn) error {
		for err := parent.Send("spinning"); ; {
			if err != nil {
				return err
			}
		}
	}}
)

func TestMain(m *testing.M) {
	Dispatch(echo, refuse, spin)
	goleak.VerifyTestMain(m)
}

func TestCallCarriesTextAndNoEnvironment(t *testing.T) {
	t.Setenv("SPYGLASS_AUTH_TOKEN", "private")
	text := strings.Repeat("line\n\x00é", 100_000)
	var got []string
	if err := echo.Call(t.Context(), text, &got); err != nil {
		t.Fatal(err)
	}
	if got[len(got)-1] != text {
		t.Error("the text changed on its way")
	}
	if environment := strings.Join(got[:len(got)-1], " "); strings.Contains(environment, "private") {
		t.Errorf("the child's environment is %q", environment)
	}
}

func TestAChildsErrorReachesItsParent(t *testing.T) {
	err := refuse.Call(t.Context(), "", new(string))
	if exit, ok := errors.AsType[*ExitError](err); !ok || exit.Reason != "not today" {
		t.Errorf("got %v", err)
	}
}

func TestTheContextKillsABusyChild(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	defer cancel(nil)
	process, err := spin.Start(ctx)
	if err != nil {
		t.Fatal(err)
	}
	defer process.Close()
	if err := process.Receive(new(string)); err != nil {
		t.Fatal(err)
	}
	enough := errors.New("enough")
	cancel(enough)
	if err := process.Receive(new(string)); !errors.Is(err, enough) {
		t.Errorf("got %v", err)
	}
}

func TestABusyChildExitsWhenItsInputEnds(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	if err := exec.CommandContext(t.Context(), self, subcommand, spin.Name).Run(); err != nil {
		t.Error(err)
	}
}

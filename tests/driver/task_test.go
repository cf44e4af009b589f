package driver_test

import (
	"slices"
	"testing"
	"testing/fstest"

	"spyglass/tests/driver"
)

func read(steps string) ([]driver.Task, error) {
	return driver.Tasks(fstest.MapFS{"a.html": {Data: []byte("<!--\n" + steps + "\n--><p>see")}})
}

func TestStepsComeFromTheFirstComment(t *testing.T) {
	tasks, err := read("# A remark\nfill \"Full name\" \"Zoë\"\r\naccept\nsee \"Done\"")
	want := []driver.Step{{Verb: driver.Fill, Label: "Full name", Text: "Zoë"}, {Verb: driver.Accept}, {Verb: driver.See, Text: "Done"}}
	if err != nil || tasks[0].Name != "a" || !slices.Equal(tasks[0].Steps, want) {
		t.Errorf("got %v, %v", tasks, err)
	}
}

func TestAMistypedStepIsNotSkipped(t *testing.T) {
	for _, steps := range []string{"", `click "A"`, "clik \"A\"\nsee \"B\"", "fill \"A\"\nsee \"B\"", `see "A" "B"`, "see B"} {
		if tasks, err := read(steps); err == nil {
			t.Errorf("%q gave %v", steps, tasks)
		}
	}
}

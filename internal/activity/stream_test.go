package activity

import (
	"slices"
	"testing"
)

func TestAFloodNeitherWaitsForAReaderNorCrowdsOutItsEvents(t *testing.T) {
	var stream Stream
	_, stopStalled := stream.Subscribe(1)
	defer stopStalled()
	events, stop := stream.Subscribe(1, func(event Event) bool { return event.Kind != "" })
	for range 100 {
		stream.Publish(Event{Component: CDP})
	}
	stream.Publish(Event{Kind: TabOpened})
	stop()
	stream.Publish(Event{Kind: TabClosed})

	if event := <-events; event.Kind != TabOpened {
		t.Errorf("got %+v", event)
	}
	if event, open := <-events; open {
		t.Errorf("got %+v after stop", event)
	}
}

func TestHistoryKeepsTheLatestOperations(t *testing.T) {
	var stream Stream
	history := NewHistory(&stream)
	for n := range callsKept + 10 {
		stream.Publish(Event{Kind: OperationEnded, Fields: map[string]any{"id": n, "reply": raw(`{"text":"Clicked.\n+ more"}`)}})
		stream.Publish(Event{Kind: TabOpened})
	}
	got := slices.Collect(history.Latest())
	if len(got) != callsKept || got[0].ID != 509 || got[0].Summary != "Clicked." || got[len(got)-1].ID != 10 {
		t.Errorf("got %d calls, from %+v to %+v", len(got), got[0], got[len(got)-1])
	}
}

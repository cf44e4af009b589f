package activity

import (
	"slices"
	"strconv"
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
	for n := range operationsKept + 10 {
		stream.Publish(Event{Kind: OperationEnded, Message: strconv.Itoa(n)})
		stream.Publish(Event{Kind: TabOpened})
	}
	got := slices.Collect(history.Latest())
	if len(got) != operationsKept || got[0].Message != "509" || got[len(got)-1].Message != "10" {
		t.Errorf("got %d entries, from %s to %s", len(got), got[0].Message, got[len(got)-1].Message)
	}
}

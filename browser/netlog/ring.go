package netlog

// RingSize is how many entries a ring keeps.
const RingSize = 500

// Ring keeps the latest entries of a log that a page can fill at will.
type Ring[T any] struct {
	Entries []T
	// Total counts those that were dropped too.
	Total int
}

// Add drops the oldest entry if the ring is full.
func (r *Ring[T]) Add(entry T) {
	r.Entries = append(r.Entries[max(0, len(r.Entries)-RingSize+1):], entry)
	r.Total++
}

package browser

const ringSize = 500

// ring keeps the latest entries of a log that a page can fill at will.
type ring[T any] struct {
	entries []T
	// total counts those that were dropped too.
	total int
}

func (r *ring[T]) add(entry T) {
	r.entries = append(r.entries[max(0, len(r.entries)-ringSize+1):], entry)
	r.total++
}

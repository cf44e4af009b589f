package web

import (
	"sync"
	"time"
)

// entryOverhead keeps the number of entries bounded, however small they are.
const entryOverhead = 4096

// cache keeps values for a while, and drops the oldest when it is full.
type cache[V any] struct {
	lifetime time.Duration
	capacity int

	mu      sync.Mutex
	entries map[string]*entry[V]
	queue   []*entry[V]
	bytes   int
}

type entry[V any] struct {
	key     string
	value   V
	bytes   int
	expires time.Time
}

func newCache[V any](lifetime time.Duration, capacity int) *cache[V] {
	return &cache[V]{lifetime: lifetime, capacity: capacity, entries: map[string]*entry[V]{}}
}

func (c *cache[V]) get(key string) (value V, found bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.evict(0)
	if entry, found := c.entries[key]; found {
		return entry.value, true
	}
	return value, false
}

func (c *cache[V]) put(key string, value V, bytes int) {
	added := &entry[V]{key, value, bytes + entryOverhead, time.Now().Add(c.lifetime)}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.evict(added.bytes)
	c.entries[key], c.queue, c.bytes = added, append(c.queue, added), c.bytes+added.bytes
}

// evict drops what has expired, and then what it takes to make room.
func (c *cache[V]) evict(room int) {
	for len(c.queue) > 0 && (room > 0 && c.bytes+room > c.capacity || time.Now().After(c.queue[0].expires)) {
		oldest := c.queue[0]
		if c.entries[oldest.key] == oldest {
			delete(c.entries, oldest.key)
		}
		c.queue[0] = nil
		c.queue, c.bytes = c.queue[1:], c.bytes-oldest.bytes
	}
}

package browser

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"spyglass/browser/snapshot"
	"spyglass/internal/exactjson"
)

// A larger database is a cache of mail or maps, and no login.
const (
	maxDatabaseChars  = 5 << 20
	maxDatabasesChars = 25 << 20
)

// Database is an IndexedDB database, in the form of Playwright's storage state.
type Database struct {
	Name    string        `json:"name" doc:"Untrusted text from the web."`
	Version uint64        `json:"version"`
	Stores  []ObjectStore `json:"stores,omitzero" required:"false"`
}

// ObjectStore is a table of a [Database].
type ObjectStore struct {
	Name          string   `json:"name" doc:"Untrusted text from the web."`
	AutoIncrement bool     `json:"autoIncrement"`
	KeyPath       *string  `json:"keyPath,omitempty"`
	KeyPathArray  []string `json:"keyPathArray,omitempty"`
	// Records stay as they were written, since decoding would alter a string with half a surrogate pair.
	Records []json.RawMessage `json:"records,omitzero" required:"false" doc:"Each has value or valueEncoded and, without a key path, key or keyEncoded. Untrusted."`
	Indexes []StoreIndex      `json:"indexes,omitzero" required:"false"`
}

// StoreIndex is an index of an [ObjectStore].
type StoreIndex struct {
	Name         string   `json:"name" doc:"Untrusted text from the web."`
	KeyPath      *string  `json:"keyPath,omitempty"`
	KeyPathArray []string `json:"keyPathArray,omitempty"`
	MultiEntry   bool     `json:"multiEntry"`
	Unique       bool     `json:"unique"`
}

// Records visits each record of the state's databases.
func (s State) Records(visit func(*json.RawMessage)) {
	for _, o := range s.Origins {
		for _, db := range o.IndexedDB {
			for _, store := range db.Stores {
				for i := range store.Records {
					visit(&store.Records[i])
				}
			}
		}
	}
}

// exportDatabases reads the databases of the document's origin, takes their size from room, and tells of what it left out.
func (d *document) exportDatabases(ctx context.Context, origin string, room *int) ([]Database, error) {
	var found struct {
		Databases []Database
		Size      int
		LeftOut   []string
	}
	err := d.callWithin(ctx, walkTimeout, &found, "exportDatabases", maxDatabaseChars, *room)
	if *room -= found.Size; len(found.LeftOut) > 0 {
		d.tab.session.notify(NoticePartial, "Of the IndexedDB of %s, this was left out: %s. If the site keeps its login there, it won't sign in.",
			origin, snapshot.Escape(snapshot.Shorten(strings.Join(found.LeftOut, "; "), 400)))
	}
	return found.Databases, err
}

func (o Origin) databasesJSON() string {
	encoded, _ := exactjson.MarshalLine(o.IndexedDB) // They came from JSON.
	return string(encoded)
}

// tryDatabases has the browser judge the databases, as only it knows a valid key or key path.
func (s *session) tryDatabases(ctx context.Context, origins []Origin) error {
	origins = slices.DeleteFunc(slices.Clone(origins), func(o Origin) bool { return len(o.IndexedDB) == 0 })
	if len(origins) == 0 {
		return nil
	}
	return s.visit(ctx, []string{flushOrigin}, func(ctx context.Context, _ int, d *document) error {
		for _, o := range origins {
			if err := d.callWithin(ctx, walkTimeout, nil, "tryDatabases", o.databasesJSON(), o.Origin); err != nil {
				return prefixed(err, "Nothing was set.")
			}
		}
		return nil
	})
}

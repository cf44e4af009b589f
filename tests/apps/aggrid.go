//go:build linux

package apps

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"sync/atomic"

	"spyglass/tests/harness"
)

var agGrid = App{Name: "ag-grid", Start: startAGGrid, Jobs: agGridJobs}

type order struct {
	Order    string `json:"order"`
	Product  string `json:"product"`
	Country  string `json:"country"`
	Quantity int    `json:"quantity"`
	Total    int    `json:"total"`
	Status   string `json:"status"`
}

// orders are far more rows than the grid draws at once. No two have the same total.
func orders() []order {
	products := []string{"Spade", "Rake", "Trowel", "Hose", "Shears", "Sieve", "Barrow"}
	countries := []string{"Norway", "Chile", "Japan", "Kenya", "Canada"}
	all := make([]order, 500)
	for i := range all {
		all[i] = order{fmt.Sprintf("A-%d", 1001+i), products[i%len(products)], countries[i%len(countries)], 1 + i%9, 100 + i*7919%10007, "Open"}
	}
	return all
}

// startAGGrid serves a page of our own, since AG Grid is a library. The page reports the grid's state to /state.
func startAGGrid(t harness.T) *Site {
	var state atomic.Value
	state.Store([]byte("{}"))
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServer(http.Dir(filepath.Join(install(t, "npm"), "node_modules", "ag-grid-community", "dist"))))
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, configs, "config/grid.html") })
	mux.HandleFunc("GET /orders", func(w http.ResponseWriter, _ *http.Request) { _ = json.NewEncoder(w).Encode(orders()) })
	mux.HandleFunc("GET /state", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(state.Load().([]byte)) })
	mux.HandleFunc("PUT /state", func(_ http.ResponseWriter, r *http.Request) {
		if body, err := io.ReadAll(r.Body); err == nil {
			state.Store(body)
		}
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return &Site{URL: server.URL}
}

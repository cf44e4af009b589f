package browser

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/mafredri/cdp/protocol/network"
	"github.com/mafredri/cdp/protocol/page"

	"spyglass/internal/fault"
)

const (
	storageQuota = 5 << 20
	// MaxStateBytes bounds a state's file.
	MaxStateBytes = 50 << 20
)

// State is a session's logins, in the form of Playwright's storage state.
type State struct {
	Cookies []Cookie `json:"cookies"`
	Origins []Origin `json:"origins"`
}

// Origin is one site's local storage and IndexedDB.
type Origin struct {
	Origin       string     `json:"origin"`
	LocalStorage []Item     `json:"localStorage"`
	IndexedDB    []Database `json:"indexedDB,omitempty"`
}

func (o Origin) check() error {
	u, err := url.Parse(o.Origin)
	if err == nil && u.Port() != "" {
		_, err = strconv.ParseUint(u.Port(), 10, 16)
	}
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Hostname() == "" || u.Scheme+"://"+u.Host != strings.TrimSuffix(o.Origin, "/") {
		return fault.New(fault.InvalidArgument, "Nothing was set: %.100q is not an origin such as https://example.com.", o.Origin)
	}
	size := 0
	for _, item := range o.LocalStorage {
		size += utf8.RuneCountInString(item.Name) + utf8.RuneCountInString(item.Value)
	}
	if size > storageQuota {
		return fault.New(fault.TooLarge, "Nothing was set: a site can store %d characters, and %.100s has %d. Take some items out.", storageQuota, o.Origin, size)
	}
	return nil
}

// Item is an entry of local or session storage.
type Item struct {
	Name  string `json:"name" doc:"Untrusted text from the web."`
	Value string `json:"value" doc:"Untrusted text from the web."`
}

// Storage reads or changes the page's local or session storage, and returns the items that the action concerned.
func (h Handle) Storage(ctx context.Context, area, action string, key, value *string) ([]Item, error) {
	switch {
	case key == nil && (action == "set" || action == "remove"):
		return nil, fault.New(fault.InvalidArgument, "The action %s needs a key.", action)
	case value == nil && action == "set":
		return nil, fault.New(fault.InvalidArgument, "The action set needs a value.")
	}
	return queryTarget[[]Item](ctx, h, Target{}, "useStorage", area, action, key, value)
}

// State exports the cookies, and the storage of the sites that were visited since the session began or that have cookies.
func (h Handle) State(ctx context.Context) (state State, err error) {
	err = h.withJar(ctx, func(ctx context.Context, j jar) error {
		state, err = j.state(ctx, nil, func(string) bool { return true })
		return err
	})
	return state, err
}

// state has every cookie, and the storage of those origins that are wanted, among the known ones and more.
func (j jar) state(ctx context.Context, more []string, wanted func(origin string) bool) (state State, err error) {
	if state.Cookies, err = j.cookies(ctx); err != nil {
		return state, err
	}
	for _, c := range state.Cookies {
		if c.Domain[0] != '.' {
			more = append(more, "https://"+c.Domain)
		}
	}
	origins := slices.DeleteFunc(locked(j.session, func() []string { return slices.Clone(j.origins) }), func(origin string) bool { return !wanted(origin) })
	for _, origin := range more {
		if len(origins) < maxOrigins && wanted(origin) && !slices.Contains(origins, origin) {
			origins = append(origins, origin)
		}
	}
	state.Origins = []Origin{}
	room := maxDatabasesChars
	err = j.visit(ctx, origins, func(ctx context.Context, i int, d *document) error {
		stored := Origin{Origin: origins[i]}
		err := d.call(ctx, &stored.LocalStorage, "useStorage", 0, "local", "get", nil, nil)
		if err == nil {
			stored.IndexedDB, err = d.exportDatabases(ctx, stored.Origin, &room)
		}
		if len(stored.LocalStorage)+len(stored.IndexedDB) > 0 {
			state.Origins = append(state.Origins, stored)
		}
		return err
	})
	return state, err
}

// Check finds what would keep a state from being loaded.
func (s State) Check() error {
	_, err := s.cookieParams()
	for _, o := range s.Origins {
		err = cmp.Or(err, o.check())
	}
	return err
}

func (s State) cookieParams() ([]network.CookieParam, error) {
	cookies := slices.Clone(s.Cookies)
	for i, c := range cookies {
		if c.SameSite == "None" && !c.Secure {
			cookies[i].SameSite = "" // Firefox and WebKit say this of a cookie that names no SameSite.
		}
	}
	return cookieParams(cookies)
}

// SetState adds a state's cookies and storage to the session's. A state with anything wrong in it is refused whole.
func (h Handle) SetState(ctx context.Context, state State) error {
	if err := state.Check(); err != nil {
		return err
	}
	cookies, _ := state.cookieParams()
	origins := make([]string, len(state.Origins))
	for i, o := range state.Origins {
		origins[i] = strings.TrimSuffix(o.Origin, "/")
	}
	return h.withJar(ctx, func(ctx context.Context, j jar) error {
		if err := j.tryDatabases(ctx, state.Origins); err != nil {
			return err
		}
		if err := j.store(ctx, cookies); err != nil {
			return err
		}
		err := j.visit(ctx, origins, func(ctx context.Context, i int, d *document) error {
			o := state.Origins[i]
			if err := d.call(ctx, nil, "storeItems", append([]Item{}, o.LocalStorage...)); err != nil || len(o.IndexedDB) == 0 {
				return err
			}
			return d.callWithin(ctx, walkTimeout, nil, "importDatabases", o.databasesJSON())
		})
		if err != nil {
			return err
		}
		return j.checkKept(ctx, state.Cookies)
	})
}

// withHiddenTab opens a tab that the caller never sees. It is served empty pages, so no request leaves.
func (s *session) withHiddenTab(ctx context.Context, use func(context.Context, *tab) error) error {
	active, lastTab := locked(s, func() *tab { return s.active }), locked(s, func() int { return s.lastTab })
	t, err := s.createTab(ctx)
	if err != nil {
		return err
	}
	s.update(func() { t.offline, s.active = true, active })
	defer s.update(func() {
		if s.lastTab == lastTab+1 {
			s.lastTab = lastTab
		}
	})
	defer t.close(errTabClosed)
	t.cdp.Post("Network.setBypassServiceWorker", network.NewSetBypassServiceWorkerArgs(true))
	return t.runInterruptible(ctx, func(ctx context.Context) error { return use(ctx, t) })
}

// visit opens each origin in a hidden tab.
func (s *session) visit(ctx context.Context, origins []string, do func(context.Context, int, *document) error) error {
	if len(origins) == 0 {
		return nil
	}
	return s.withHiddenTab(ctx, func(ctx context.Context, t *tab) error {
		for i, origin := range origins {
			started, err := t.cdp.Page.Navigate(ctx, page.NewNavigateArgs(origin+"/"))
			if err != nil {
				return err
			}
			if started.ErrorText != nil {
				return fault.New(fault.InvalidArgument, "The browser can't use the storage of %s (%s). Take that origin out.", origin, *started.ErrorText)
			}
			if _, err := s.until(ctx, answerTimeout, func() bool { return t.loading.incoming == nil }); err != nil {
				return err
			}
			d, err := t.top(ctx)
			if err == nil {
				err = do(ctx, i, d)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

package views

import (
	"errors"
	"net/http"
)

// controlOperations are the calls that do what the browser's controls do.
var controlOperations = map[string]string{
	"navigate": "browser_navigate", "back": "browser_back", "forward": "browser_forward", "reload": "browser_reload",
	"new_tab": "browser_tab_new", "switch_tab": "browser_tab_switch", "close_tab": "browser_tab_close",
}

// control uses the address bar, a tab or a button of the toolbar. That takes its turn like any caller,
// unless the person has taken over, or the turn is held for them.
func (d *Dashboard) control(r *http.Request) (outcome, error) {
	control, name, address, tab := r.PathValue("control"), r.FormValue("session"), typed(r, "url"), r.FormValue("tab")
	operation := controlOperations[control]
	if operation == "" {
		return outcome{}, errors.New("the browser has no such control")
	}
	arguments := args{"session": name, "url": address, "tab": tab}
	open, err := d.sessions(r)
	if err != nil {
		return outcome{}, err
	}
	if s := open.named(name); s.Tabs > 0 && (s.Handoff != "" || ticked(r, "driving")) {
		operation, arguments = "browser_input", args{"session": name, "events": []args{{"type": control, "text": address, "tab": tab}}}
	}
	_, err = call[struct{}](d, r, operation, arguments)
	return outcome{}, err
}

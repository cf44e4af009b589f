//go:build linux

package apps

import (
	"cmp"
	"encoding/csv"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// gridDelay is how long a filter waits, and how long old rows stay among the new ones.
const gridDelay = 500 * time.Millisecond

// gridState is what the grid's API last said.
type gridState struct {
	Shown, Selected, Columns []string
	Rows                     map[string]order
}

func stateOfGrid(o Outcome) (state gridState, err error) {
	err = o.get("/state", &state)
	return state, err
}

// largestOrders lists a country's orders, or everyone's, from the largest total down.
func largestOrders(country string) (names []string) {
	all := orders()
	slices.SortFunc(all, func(a, b order) int { return cmp.Compare(b.Total, a.Total) })
	for _, o := range all {
		if country == "" || o.Country == country {
			names = append(names, o.Order)
		}
	}
	return names
}

var agGridJobs = []Job{
	{
		Name:   "filter-sort-and-export",
		Params: Params{"country": "Kenya"},
		Play: func(p *Player, in Params) {
			p.open("/")
			p.fill(field("Country Filter Input"), in["country"])
			p.ifPeer(func() { time.Sleep(gridDelay) })
			p.click(named("Total"))
			p.click(named("Total"))
			p.ifPeer(func() { p.waitFor(largestOrders(in["country"])[0]) })
			p.click(button("Export CSV"))
		},
		Check: func(o Outcome, in Params) error {
			file, err := o.download("orders.csv")
			if err != nil {
				return err
			}
			records, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(file, "\ufeff"))).ReadAll()
			var names []string
			for _, record := range records {
				names = append(names, record[0])
			}
			return errors.Join(err, equal("the export", row(names...), "Order\t"+row(largestOrders(in["country"])...)))
		},
		Replay: Replay{Params: Params{"country": "Chile"}},
	},
	{
		Name: "read-sorted-rows",
		Play: func(p *Player, _ Params) {
			p.open("/")
			p.click(named("Total"))
			p.ifPeer(func() { time.Sleep(gridDelay) })
			p.Answer = row(regexp.MustCompile(`A-\d+`).FindAllString(p.look(), 5)...)
		},
		Check: func(o Outcome, _ Params) error {
			smallest := largestOrders("")
			slices.Reverse(smallest)
			state, err := stateOfGrid(o)
			return errors.Join(err,
				equal("the grid's rows", row(state.Shown...), row(smallest...)),
				equal("the first rows", o.Answer, row(smallest[:5]...)),
			)
		},
		Replay: Replay{Answer: func(text string, _ Params) string { return row(regexp.MustCompile(`A-\d+`).FindAllString(text, 5)...) }},
	},
	{
		Name:   "read-far-row",
		Params: Params{"order": "A-1499"},
		Play: func(p *Player, in Params) {
			p.open("/")
			p.on("browser_scroll", named("", "scrollable"), object{"direction": "bottom"})
			p.readCell(in["order"], "Total")
		},
		Check: func(o Outcome, in Params) error {
			state, err := stateOfGrid(o)
			return errors.Join(err, equal("the total", o.Answer, strconv.Itoa(state.Rows[in["order"]].Total)))
		},
		Replay: Replay{
			Expected: Params{"order": "A-1497"},
			Answer:   func(text string, in Params) string { return firstGroup(in["order"]+`\D+\d+\t(\d+)`, text) },
		},
	},
	{
		Name:   "edit-cells",
		Params: Params{"order": "A-1004", "old quantity": "4", "quantity": "25", "status": "Shipped"},
		Play: func(p *Player, in Params) {
			p.open("/")
			p.doubleClick(named(in["old quantity"]).inRow(in["order"]))
			p.enter(field("Input Editor"), in["quantity"])
			p.doubleClick(named("Open").inRow(in["order"]))
			p.choose(named("", "combobox").drawnByPage(), in["status"])
		},
		Check: func(o Outcome, in Params) error {
			state, err := stateOfGrid(o)
			edited := state.Rows[in["order"]]
			return errors.Join(err, equal("the row", row(strconv.Itoa(edited.Quantity), edited.Status), row(in["quantity"], in["status"])))
		},
		Replay: Replay{Params: Params{"order": "A-1007", "quantity": "31", "status": "Packed"}},
	},
	{
		Name:   "select-rows",
		Params: Params{"first": "A-1002", "second": "A-1005"},
		Play: func(p *Player, in Params) {
			p.open("/")
			p.check(checkbox("").inRow(in["first"]))
			p.check(checkbox("").inRow(in["second"]))
		},
		Check: func(o Outcome, in Params) error {
			state, err := stateOfGrid(o)
			return errors.Join(err, equal("the selection", row(state.Selected...), row(in["first"], in["second"])))
		},
		Replay: Replay{Params: Params{"first": "A-1003", "second": "A-1008"}},
	},
	{
		Name:   "drag-column",
		Params: Params{"column": "Country", "onto": "Product"},
		Play: func(p *Player, in Params) {
			p.open("/")
			p.drag(named(in["column"]), named(in["onto"]))
		},
		Check: func(o Outcome, in Params) error {
			state, err := stateOfGrid(o)
			return errors.Join(err, contains("the columns", row(state.Columns...), row(in["column"], in["onto"])))
		},
		Replay: Replay{Params: Params{"column": "Total", "onto": "Quantity"}},
	},
}

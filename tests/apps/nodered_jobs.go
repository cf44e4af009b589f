//go:build apps && linux

package apps

import (
	"errors"
	"fmt"
	"slices"
)

// node is a part of a deployed flow.
type node struct {
	ID, Type, Name, Label, Func string
	Wires                       [][]string
}

func deployedNode(o Outcome, matches func(node) bool) (node, error) {
	var nodes []node
	if err := o.get("/flows", &nodes); err != nil {
		return node{}, err
	}
	if i := slices.IndexFunc(nodes, matches); i >= 0 {
		return nodes[i], nil
	}
	return node{}, fmt.Errorf("no such node is among the deployed: %+v", nodes)
}

func openNodeRED(p *Player) {
	p.open("/")
	p.waitFor("Convert")
}

func deploy(p *Player) {
	p.click(named("Deploy"))
	p.waitFor("Successfully deployed")
}

var nodeREDJobs = []Job{
	{
		Name:   "wire-nodes",
		Params: Params{"from": "inject", "to": "debug"},
		Play: func(p *Player, in Params) {
			openNodeRED(p)
		},
		Check: func(o Outcome, in Params) error { return errors.New("todo") },
	},
	{
		Name:   "edit-function",
		Params: Params{"node": "Convert", "code": "if (msg.payload > 0) {\n    msg.payload = { celsius: [msg.payload] };\n}\nreturn msg;"},
		Play: func(p *Player, in Params) {
			openNodeRED(p)
			p.doubleClick(named(in["node"]))
			p.fill(field("Editor"), in["code"])
			p.click(button("Done"))
			deploy(p)
		},
		Check: func(o Outcome, in Params) error {
			function, err := deployedNode(o, func(n node) bool { return n.Name == in["node"] })
			return errors.Join(err, equal("the function", function.Func, in["code"]))
		},
	},
	{
		Name:   "add-and-name-flow",
		Params: Params{"name": "Greenhouse"},
		Play: func(p *Player, in Params) {
			openNodeRED(p)
			p.click(named("Add flow"))
			p.doubleClick(named("Flow 1"))
			p.fill(field("Name"), in["name"])
			p.click(button("Done"))
			deploy(p)
		},
		Check: func(o Outcome, in Params) error {
			_, err := deployedNode(o, func(n node) bool { return n.Type == "tab" && n.Label == in["name"] })
			return err
		},
	},
	{
		Name:   "import-nodes",
		Params: Params{"name": "Read me first"},
		Play: func(p *Player, in Params) {
			openNodeRED(p)
			p.press("Control+i")
			p.fill(named("", "textbox").after("Paste flow json"), fmt.Sprintf(`[{"id": "note", "type": "comment", "name": %q, "x": 150, "y": 400, "wires": []}]`, in["name"]))
			p.click(button("Import"))
			deploy(p)
		},
		Check: func(o Outcome, in Params) error {
			_, err := deployedNode(o, func(n node) bool { return n.Type == "comment" && n.Name == in["name"] })
			return err
		},
	},
	{
		Name:   "export-flow",
		Params: Params{"node": "Tick"},
		Play: func(p *Player, _ Params) {
			openNodeRED(p)
			p.press("Control+e")
			p.click(named("current flow"))
			p.click(button("Download"))
		},
		Check: func(o Outcome, in Params) error {
			file, err := o.download("flows.json")
			return errors.Join(err, contains("the export", file, `"`+in["node"]+`"`))
		},
	},
}

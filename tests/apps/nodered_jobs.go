//go:build linux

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
		Recent: true,
		Params: Params{"from": "inject", "from label": "timestamp", "to": "debug", "to label": "debug 1"},
		Play: func(p *Player, in Params) {
			openNodeRED(p)
			p.onCanvas(func() {
				// A model would take these points from the picture: two empty places, and the port on a node's left edge.
				p.call("browser_screenshot", nil)
				p.on("browser_drag", named(in["from"], "draggable"), object{"to_x": 450, "to_y": 350})
				p.on("browser_drag", named(in["to"], "draggable"), object{"to_x": 800, "to_y": 350})
				p.on("browser_drag", named(in["to label"]), object{"x": 2, "y": 19, "to_ref": p.ref(named(in["from label"]))})
			})
			deploy(p)
		},
		Check: func(o Outcome, in Params) error {
			to, err := deployedNode(o, func(n node) bool { return n.Type == in["to"] && n.Name == in["to label"] })
			if err != nil {
				return err
			}
			_, err = deployedNode(o, func(n node) bool {
				return n.Type == in["from"] && n.Name == "" && slices.Contains(slices.Concat(n.Wires...), to.ID)
			})
			return err
		},
	},
	{
		Name:   "edit-function",
		Params: Params{"node": "Convert", "code": "if (msg.payload > 0) {\n    msg.payload = { celsius: [msg.payload] };\n}\nreturn msg;"},
		Play: func(p *Player, in Params) {
			openNodeRED(p)
			p.doubleClick(named(in["node"]))
			p.fillEditor(editor().holding("return msg"), in["code"])
			p.click(button("Done"))
			deploy(p)
		},
		Check: func(o Outcome, in Params) error {
			function, err := deployedNode(o, func(n node) bool { return n.Name == in["node"] })
			return errors.Join(err, equal("the function", function.Func, in["code"]))
		},
		Replay: Replay{Params: Params{"node": "Round", "code": "msg.payload = Math.round(msg.payload);\nreturn msg;"}},
	},
	{
		Name:   "add-and-name-flow",
		Params: Params{"name": "Greenhouse"},
		Play: func(p *Player, in Params) {
			openNodeRED(p)
			add := named("Add flow").or("Add").or("plus")
			p.ifPeer(func() { add = link("").after("Garden").except(p.ref(link("Garden"))) }) // A model is taken to guess the icon.
			p.click(add)
			p.doubleClick(named("Flow 1"))
			p.fill(field("Name"), in["name"])
			p.click(button("Done"))
			deploy(p)
		},
		Check: func(o Outcome, in Params) error {
			_, err := deployedNode(o, func(n node) bool { return n.Type == "tab" && n.Label == in["name"] })
			return err
		},
		Replay: Replay{Params: Params{"name": "Cold frame"}},
	},
	{
		Name:   "import-nodes",
		Params: Params{"name": "Read me first"},
		Play: func(p *Player, in Params) {
			openNodeRED(p)
			p.press("Control+i")
			p.fill(named("", "textbox").after("Paste flow json"), fmt.Sprintf(`[{"id": "note", "type": "comment", "name": %q, "x": 150, "y": 400, "wires": []}]`, in["name"]))
			p.ifPeer(func() { p.press("End") }) // The page reads the field when a key comes up.
			p.click(button("Import"))
			// What was imported follows the pointer until a click puts it down.
			place := named(in["name"])
			p.ifPeer(func() { place = named("Convert") })
			p.click(place)
			deploy(p)
		},
		Check: func(o Outcome, in Params) error {
			_, err := deployedNode(o, func(n node) bool { return n.Type == "comment" && n.Name == in["name"] })
			return err
		},
		Replay: Replay{Params: Params{"name": "Check the valves"}},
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

package tests

import (
	"testing"

	"spyglass/tests/harness"
)

// form is the arguments that fill selectors with values, given in pairs, and submit.
func form(pairs ...string) harness.Args {
	var fields []any
	for i := 0; i < len(pairs); i += 2 {
		fields = append(fields, at(pairs[i], "value", pairs[i+1]))
	}
	return harness.Args{"fields": fields, "submit": true, "timeout_ms": 3000}
}

func TestAFormIsSentWithItsValues(t *testing.T) {
	t.Parallel()
	v := newVisitor(t, nil)
	const sending = `<form onsubmit="window.sent = [...new FormData(this).values()].join(); return false">`

	v.run("a combobox is chosen from", func(v visitor) {
		const page = sending + `<div><input type=hidden name=code id=code>
			<input id=language role=combobox aria-controls=options oninput="options.hidden = false" onblur="value = ''; options.hidden = true">
			<div id=options role=listbox hidden><div role=option onmousedown="code.value = chosen.textContent = 'Go'">Go</div></div><b id=chosen></b></div>
			<input id=note name=note><button>Create</button></form>`
		v.open(page)
		v.Fails("browser_fill_form", form("#language", "Cobol", "#note", "x"), "not_found", "nothing was submitted", "Choose from: Go")
		v.expect(`window.sent`, nil)
		v.Call("browser_fill_form", form("#language", "Go", "#note", "x"))
		v.expect(`sent`, "Go,x")
	})

	v.run("libraries' pickers, whose other options stay out of the reply", func(v visitor) {
		v.open(`<link rel=stylesheet href=/npm/tom-select/dist/css/tom-select.css><link rel=stylesheet href=/npm/select2/dist/css/select2.css>` + sending +
			`<p><select id=tags name=tags multiple><option>bug<option>docs<option>question</select>
			<p><select id=town name=town style="width: 200px"><option>Ayr<option>Leith<option>Perth</select><p><button>Save</button></form>
			<script src=/npm/jquery/dist/jquery.min.js></script><script src=/npm/select2/dist/js/select2.min.js></script>
			<script src=/npm/tom-select/dist/js/tom-select.complete.min.js></script><script>new TomSelect('#tags'); $('#town').select2()</script>`)
		v.Call("browser_fill_form", form("#tags-ts-control", "docs", ".select2-selection", "Leith")).Lacks("question", "Perth")
		v.expect(`sent`, "docs,Leith")
	})

	v.run("tags that are sent as they are typed get no Enter", func(v visitor) {
		v.open(`<form onkeydown="if (event.key == 'Enter') window.early = true"><textarea id=tags name=tags class=tags role=combobox></textarea></form>`)
		v.Call("browser_fill_form", with(form("#tags", "peas, beans"), "submit", false))
		v.expect(`[tags.value, window.early].join('|')`, "peas, beans|")
	})

	v.run("a list of tags is several", func(v visitor) {
		v.open(`<ul class=tags id=made><li><input id=next class=autocomplete></ul><script>next.onkeydown = event => {
			if (event.key != 'Enter' && event.key != ',') return
			event.preventDefault()
			next.parentNode.before(Object.assign(document.createElement('li'), {textContent: next.value.trim() + ' remove'}))
			next.value = ''
		}</script>`)
		v.Call("browser_fill_form", with(form("#next", "sea, boats"), "submit", false))
		v.expect(`made.textContent`, "sea removeboats remove")
	})

	v.run("an option with no role, in a layer of the page's width", func(v visitor) {
		v.open(`<input id=key role=combobox oninput="offer.hidden = false; offer.textContent = 'Add tag &quot;' + value + '&quot;'">
			<div style="position: absolute; top: 0; left: 0; width: 100%"><div id=offer hidden onclick="window.made = key.value; hidden = true"
				style="position: absolute; top: 32px; left: 8px; width: 150px; height: 40px"></div></div>`)
		v.Call("browser_fill_form", with(form("#key", "team"), "submit", false))
		v.expect(`made`, "team")
	})

	v.run("a box that is drawn anew without its tick", func(v visitor) {
		v.open(`<p id=list onclick="onclick = null; innerHTML = innerHTML"><input type=checkbox aria-label=Apple></p>`)
		v.Call("browser_check", at("input"))
		v.expect(`list.firstChild.checked`, true)
	})

	v.run("a box that has only its class", func(v visitor) {
		page := v.open(`<p><span id=box class=tree-checkbox onclick="classList.toggle('tree-checkbox-checked')"
			style="display: inline-block; width: 16px; height: 16px; cursor: pointer"></span><span>Accuracy</span>`)
		v.Call("browser_check", v.on(page, `checkbox "Accuracy`))
		v.expect(`box.className`, "tree-checkbox tree-checkbox-checked")
	})

	v.run("a later field resets an earlier one", func(v visitor) {
		v.open(sending + `<input id=town name=town aria-label=Town><select id=land name=land onchange="setTimeout(() => town.value = '')"><option>UK<option>NZ</select><button>Save</button></form>`)
		v.Fails("browser_fill_form", form("#town", "Napier", "#land", "NZ"), "no_effect", "Nothing was submitted", `"Town"`, "holds nothing")
		v.expect(`window.sent`, nil)
	})

	for name, fields := range map[string]string{
		"a field that corrects itself as it is left": `<input id=first><input id=last onchange="value = 10">`,
		"a field that is replaced by its namesake":   `<p id=holder><input id=first name=state></p><input id=last oninput="holder.innerHTML = '<input name=state aria-label=Province>'">`,
		"a list that ignores the choice": `<input id=first><div id=last role=combobox tabindex=0 aria-controls=plans onclick="plans.hidden = false">10</div>
			<ul id=plans role=listbox hidden onclick="hidden = true"><li role=option>10<li role=option>25</ul>`,
	} {
		v.run(name, func(v visitor) {
			v.open(sending + fields + `<button>Save</button></form>`)
			v.Fails("browser_fill_form", form("#first", "x", "#last", "25"), "no_effect", "othing was submitted")
			v.expect(`window.sent`, nil)
		})
	}

	v.run("an option that is still to come", func(v visitor) {
		v.open(sending + `<select id=land name=land onchange="setTimeout(() => town.add(new Option('Napier')), 700)"><option>UK<option>NZ</select>
			<select id=town name=town><option>Choose</select><button>Save</button></form>`)
		v.Call("browser_fill_form", with(form("#land", "NZ", "#town", "Napier"), "timeout_ms", 20000))
		v.expect(`sent`, "NZ,Napier")
	})
}

func TestSubmitPressesTheFieldsOwnButton(t *testing.T) {
	t.Parallel()
	v := newVisitor(t, nil)
	const pressing = `<form onsubmit="return false" onclick="if (event.target.matches('button')) window.pressed = event.target.textContent">`

	for name, markup := range map[string]string{
		"after a search box": `<input type=search><button>Search</button><fieldset><input id=name><button type=button>Cancel</button><button type=button>Update</button></fieldset>`,
		"in a flat form":     `<input name=filter><button>Filter</button><input id=name><button>Update</button>`,
		"after a way back":   `<input id=name><button>Back</button><button>Update</button>`,
		"that Enter presses": `<input id=name><button class=primary>Update</button><button>Save a copy</button>`,
	} {
		v.run(name, func(v visitor) {
			v.open(pressing + markup + `</form>`)
			v.Call("browser_fill_form", form("#name", "Al")).Has(`clicked button "Update"`)
			v.expect(`pressed`, "Update")
			v.open(pressing + markup + `</form>`)
			v.Call("browser_fill", at("#name", "value", "Al", "submit", true))
			v.expect(`pressed`, "Update")
		})
	}

	for name, fields := range map[string]string{
		"outside a dialog's form": `<form onsubmit="return false"><input id=name><input></form>`,
		"past an editor's tools":  `<div><button tabindex=-1 aria-label="Add header"></button><button tabindex=-1 aria-label="Add a link"></button><textarea id=name></textarea></div>`,
	} {
		v.run(name, func(v visitor) {
			for tool, args := range map[string]harness.Args{"browser_fill_form": form("#name", "Al"), "browser_fill": at("#name", "value", "Al", "submit", true)} {
				v.open(`<div role=dialog>` + fields + `<footer><button>Cancel</button><button onclick="window.saved = document.querySelector('#name').value">Save</button></footer></div>`)
				v.Call(tool, args)
				v.expect(`saved`, "Al")
			}
		})
	}

	v.run("in doubt, none", func(v visitor) {
		for _, rivals := range []string{
			`<button>First</button><button>Second</button>`, `<button>First</button><button class=primary>Second</button>`,
			`<button>First: apply</button><input><button>Second</button>`, `<button>First: show</button><button>Second: create</button>`,
		} {
			v.open(pressing + `<input id=name>` + rivals + `</form>`)
			v.Fails("browser_fill_form", form("#name", "Al"), "ambiguous", "Nothing was submitted", `button "First`, `button "Second`)
			v.Fails("browser_fill", at("#name", "value", "Al", "submit", true), "ambiguous")
			v.expect(`window.pressed`, nil)
			v.Call("browser_press_key", at("#name", "key", "Enter"))
			v.expect(`pressed.startsWith('First')`, true)
		}
	})

	for name, markup := range map[string]string{
		"a search box":           `<input id=name placeholder="Search users" onkeydown="entered(event)"><button class=primary>Send invitations</button>`,
		"another section":        `<section><input id=name onkeydown="entered(event)"></section><section><button>Place order</button></section>`,
		"a chat":                 `<textarea id=name onkeydown="entered(event)"></textarea><button>Add attachment</button>`,
		"a form's own text area": `<form><textarea id=name onkeydown="entered(event)"></textarea><button type=button>Add files</button></form>`,
	} {
		v.run("Enter alone, and once, in "+name, func(v visitor) {
			for tool, args := range map[string]harness.Args{"browser_fill_form": form("#name", "Al"), "browser_fill": at("#name", "value", "Al", "submit", true)} {
				v.open(markup + `<script>var did = ''; onclick = () => did += 'click'
					function entered(event) { if (event.key == 'Enter') { event.preventDefault(); did += 'Enter' } }</script>`)
				v.Call(tool, args)
				v.expect(`did`, "Enter")
			}
		})
	}
}

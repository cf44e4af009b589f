package tests

import (
	"regexp"
	"testing"

	"spyglass/tests/harness"
)

// Each editor starts with the text in `start`, and `held()` gives its model's.
var codeEditors = map[string]string{
	"Monaco": `<script src=/npm/monaco-editor/min/vs/loader.js></script><script>require.config({paths: {vs: '/npm/monaco-editor/min/vs'}})
		require(['vs/editor/editor.main'], () => {
			const editor = monaco.editor.create(box, {language: 'python', value: start})
			ready(() => editor.getValue())
		})</script>`,
	"CodeMirror 5": `<link rel=stylesheet href=/npm/codemirror/lib/codemirror.css><script src=/npm/codemirror/lib/codemirror.js></script>
		<script src=/npm/codemirror/mode/python/python.js></script><script src=/npm/codemirror/addon/edit/closebrackets.js></script>
		<script>const editor = CodeMirror(box, {value: start, lineNumbers: true, autoCloseBrackets: true}); ready(() => editor.getValue())</script>`,
	"CodeMirror 6": `<script type=importmap>{"imports": {"@codemirror/state": "/npm/@codemirror/state/dist/index.js", "crelt": "/npm/crelt/index.js",
			"style-mod": "/npm/style-mod/src/style-mod.js", "w3c-keyname": "/npm/w3c-keyname/index.js",
			"@marijn/find-cluster-break": "/npm/@marijn/find-cluster-break/src/index.js"}}</script>
		<script type=module>import {EditorView, lineNumbers} from '/npm/@codemirror/view/dist/index.js'
		const editor = new EditorView({doc: start, parent: box, extensions: [lineNumbers(), EditorView.theme({'&': {height: '300px'}})]})
		ready(() => editor.state.doc.toString())</script>`,
}

func TestCodeEditors(t *testing.T) {
	t.Parallel()
	v := newVisitor(t, nil)
	const code = "if a:\n    b([1, {'k': 2}])\n\nc()\n"

	for name, editor := range codeEditors {
		v.run(name, func(v visitor) {
			v.open(`<div id=box style="height: 300px"></div><script>
				const start = 'x = 1\n\ny = 2\n' + Array.from({length: 600}, (_, i) => 'v' + i + ' = 0').join('\n')
				function ready(read) { window.held = read; document.body.append('Ready') }</script>` + editor)
			v.Call("browser_wait_for_text", harness.Args{"text": "Ready", "timeout_ms": 60000})
			page := v.Call("browser_snapshot", nil).Has("partial").Lacks("\n3\n")
			refs := regexp.MustCompile(`\be\d+\b`).FindAllString(page.Text, -1)
			if len(refs) != 1 {
				v.t.Fatalf("an editor should be one control:\n%s", page.Text)
			}
			box := func(pairs ...any) harness.Args { return with(harness.Args{"ref": refs[0]}, pairs...) }
			v.Call("browser_get_text", box()).Has("x = 1\n\ny = 2", "v599").Lacks("partial")
			v.Call("browser_search", harness.Args{"query": "v599"}).Has("v599 = 0")

			v.Call("browser_fill", box("value", code))
			v.expect(`held()`, code)
			v.Call("browser_type", box("text", "for d in e:\n    f(d)"))
			v.expect(`held()`, code+"for d in e:\n    f(d)")
			v.Call("browser_fill", box("value", ""))
			v.expect(`held()`, "")
		})
	}

	v.run("EditContext", func(v visitor) {
		page := v.open(`<div id=box role=textbox aria-label=Query tabindex=0 style="white-space: pre; min-height: 60px">select 1</div><script>
			var model = box.editContext = new EditContext({text: 'select 1', selectionStart: 8, selectionEnd: 8})
			model.ontextupdate = () => box.textContent = model.text</script>`)
		v.Call("browser_fill", v.on(page, "Query", "value", "select 2"))
		v.expect(`model.text`, "select 2")
	})

	v.run("a block that is swapped for another as it is typed in", func(v visitor) {
		v.open(`<p id=block contenteditable></p><script>block.oninput = () => {
			if (block.textContent.trim() != '##' || block.textContent.length < 3) return
			const heading = Object.assign(document.createElement('h2'), {contentEditable: true, onkeydown: event => window.last = heading.textContent + event.key})
			block.replaceWith(heading)
			heading.focus()
		}</script>`)
		v.Call("browser_type", at("#block", "text", "## Next", "submit", true))
		v.expect(`last`, "NextEnter")
	})

	v.run("an editor that notices the focus late, and takes blocks only from its paste bin", func(v visitor) {
		v.open(`<div id=prose contenteditable><p>Old</div><div id=bin contenteditable style="position: absolute; opacity: 0"></div><script>
			var model = 'Old'
			prose.onfocus = () => setTimeout(() => prose.oninput = () => prose.childElementCount < 2 && (model = prose.textContent))
			prose.onpaste = () => bin.focus()
			bin.oninput = () => setTimeout(() => prose.innerText = model = bin.innerText)</script>`)
		for _, text := range []string{"One", "One\nTwo"} {
			v.Call("browser_fill", at("#prose", "value", text))
			v.expect(`model`, text)
		}
	})

	v.run("a rich text's formatting shows", func(v visitor) {
		v.open(`<div contenteditable><h2>Fruit</h2><p>It is <b>good</b> in a <a href=/pie>pie</a>.</div>`).Has(`h2 "Fruit", bold "good", link "pie"`)
	})

	v.run("an unknown editor says that its text is partial", func(v visitor) {
		v.open(`<div id=box contenteditable><div>first line</div><div contenteditable=false style="height: 3000px"></div></div>`)
		v.Call("browser_get_text", at("#box")).Has("This is partial", "first line")
	})
}

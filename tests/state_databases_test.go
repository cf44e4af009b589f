package tests

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"spyglass/tests/harness"
	"spyglass/tests/site"
)

// databasePage fills a database if its address ends in ?fill, and then describes what the database holds.
const databasePage = `<!doctype html><body aria-busy=true><script type=module>
const done = request => new Promise((resolve, reject) => { request.onsuccess = () => resolve(request.result); request.onerror = () => reject(request.error) })
const fill = location.search === '?fill', opening = indexedDB.open('club', fill ? 3 : undefined)
opening.onupgradeneeded = () => {
  if (!fill) return
  const people = opening.result.createObjectStore('people', { keyPath: 'id', autoIncrement: true })
  people.createIndex('mail', 'mail', { unique: true }); people.createIndex('tags', 'tags', { multiEntry: true }); people.createIndex('pair', ['id', 'mail'])
  people.put({ mail: 'ann@example.com', tags: ['a', 'b'], note: null })
  const loose = opening.result.createObjectStore('loose'), ring = { name: 'ring' }
  ring.self = ring
  loose.put({ at: new Date(86400000), bytes: new Uint8Array([1, 255]), floats: new Float64Array([0.5]), buffer: new Uint8Array([7]).buffer, big: 2n ** 70n,
    map: new Map([[1, new Set(['x'])]]), odd: [NaN, -0, undefined, Infinity, null], pattern: /a+/gi, ring }, 'rich')
  loose.put(0, new Date(5)); loose.put('', [1, 'two']); loose.put(false, 0); loose.put(null, new Uint8Array([9]))
  opening.result.createObjectStore('pairs', { keyPath: ['a', 'b'] }).put({ a: 1, b: 2 })
}
const db = await done(opening), lines = ['version ' + db.version]
const show = (v, path = []) => path.includes(v) ? 'cycle' : v instanceof Date ? 'Date ' + +v : v instanceof RegExp ? String(v) : v instanceof ArrayBuffer ? 'buffer ' + new Uint8Array(v)
  : v?.[Symbol.iterator] && typeof v === 'object' ? v.constructor.name + '(' + [...v].map(item => show(item)) + ')'
  : v && typeof v === 'object' ? '{' + Object.entries(v).sort(([a], [b]) => a.localeCompare(b)).map(([k, item]) => k + ':' + show(item, [...path, v])) + '}' : Object.is(v, -0) ? '-0' : typeof v === 'bigint' ? v + 'n' : String(v)
for (const name of db.objectStoreNames) {
  const store = db.transaction(name).objectStore(name), indexes = [...store.indexNames].map(name => store.index(name))
  lines.push([name, store.keyPath, store.autoIncrement, ...indexes.map(i => [i.name, i.keyPath, i.unique, i.multiEntry])].join('/'), show(await done(store.getAllKeys())), show(await done(store.getAll())))
}
document.body.append(lines.join(' ') + ' end')
document.body.ariaBusy = null
</script>`

var wholeDatabase = []string{
	"version 3", "people/id/true/mail,mail,true,false/pair,id,mail,false,false/tags,tags,false,true", "mail:ann@example.com,note:null,tags:Array(a,b)",
	"Array(0,Date 5,rich,buffer 9,Array(1,two))", "Array(false,0,{at:Date 86400000,big:1180591620717411303424n,buffer:buffer 7,bytes:Uint8Array(1,255),floats:Float64Array(0.5)",
	"map:Map(Array(1,Set(x))),odd:Array(NaN,-0,undefined,Infinity,null),pattern:/a+/gi,ring:{name:ring,self:cycle}},null,)", "pairs/a,b/false Array(Array(1,2))",
}

func TestIndexedDBInStorageStates(t *testing.T) {
	t.Parallel()
	folder, club := t.TempDir(), site.Start(t)
	server, page := harness.Start(t, onLoopback(harness.Settings{"ALLOWED_FILE_ROOTS": folder, "LOG_LEVEL": "debug"})), club.Page(databasePage)
	playwright := func(t *testing.T, action, file, url string) string {
		t.Helper()
		return printed(t, harness.Finish(t, exec.Command("node", "playwright/state.js", installedBrowser(t), action, filepath.Join(folder, file), url)))
	}
	read := func(v visitor, url string) harness.Reply {
		v.goTo(url)
		v.do("browser_wait_for_text", harness.Args{"text": " end"})
		return v.do("browser_evaluate", harness.Args{"expression": "document.body.innerText"})
	}
	withDatabase := func(database string) harness.Args {
		var state harness.Args
		if err := json.Unmarshal([]byte(`{"cookies": [{"name": "a", "value": "b", "domain": "127.0.0.1"}], "origins": [{"origin": "`+club.URL+`", "indexedDB": [`+database+`]}]}`), &state); err != nil {
			t.Fatal(err)
		}
		return harness.Args{"state": state}
	}

	t.Run("the log has no record", func(t *testing.T) {
		v := visit(t, server, "logged")
		v.do("browser_set_storage_state", withDatabase(`{"name": "a", "version": 1, "stores": [{"name": "s", "records": [{"key": "k", "valueEncoded": {"o": [{"k": "x", "v": "kept in the vault"}], "id": 1}}]}]}`))
		v.do("browser_storage_state", nil).Has("kept in the vault").Lacks("invalid")
		v.do("browser_close", nil)
		harness.Lacks(t, server.Output(), "kept in the vault")
	})
	t.Run("from Playwright", func(t *testing.T) {
		harness.Contains(t, playwright(t, "save", "theirs.json", page+"?fill"), wholeDatabase...)
		inBothBrowsers(t, server, func(_ *testing.T, v visitor) {
			v.do("browser_set_storage_state", harness.Args{"path": "theirs.json"})
			read(v, page).Has(wholeDatabase...)
			// The page now holds the database open.
			v.do("browser_set_storage_state", harness.Args{"path": "theirs.json"})
			read(v, page).Has(wholeDatabase...)
		})
	})
	t.Run("to Playwright, another session and a login", func(t *testing.T) {
		v := visit(t, server, "filled")
		read(v, page+"?fill").Has(wholeDatabase...)
		v.do("browser_storage_state", harness.Args{"path": "ours.json"}).Has("origins: 1").Lacks("!")
		harness.Contains(t, playwright(t, "load", "ours.json", page), wholeDatabase...)

		v.in("copy").do("browser_set_storage_state", harness.Args{"state": v.do("browser_storage_state", nil).Field("state")})
		read(v.in("copy"), page).Has(wholeDatabase...)
		v.do("login_save", harness.Args{"name": "club"}).Lacks("ann@")
		read(withLogin(t, server, "member", "club"), page).Has(wholeDatabase...)
	})
	t.Run("what can't be kept is named", func(t *testing.T) {
		v := visit(t, server, "keys")
		v.goTo(club.Page("<input type=password aria-label=Password>"))
		v.do("browser_evaluate", harness.Args{"expression": `async () => {
			const key = await crypto.subtle.generateKey({ name: 'HMAC', hash: 'SHA-256' }, false, ['sign'])
			for (const [name, values] of [['keys', [{ key }, 'plain', { typed: 'Zq8kT2vLx9Rw41' }]], ['maps', ['x'.repeat(6 << 20)]]]) await new Promise(done => Object.assign(indexedDB.open(name), {
				onupgradeneeded: e => { const store = e.target.result.createObjectStore('s'); values.forEach((value, i) => store.put(value, i)) }, onsuccess: done }))
		}`})
		v.do("browser_fill", harness.Args{"selector": "input", "value": "Zq8kT2vLx9Rw41"})
		v.do("browser_storage_state", nil).Has(`"value":"plain"`, `records of "keys" that hold a CryptoKey`, `"maps", which is too large`).Lacks("Zq8kT2")
	})
	t.Run("a bad database is refused whole", func(t *testing.T) {
		v := visit(t, server, "refused")
		for _, database := range []string{
			`{"name": "bad", "version": 0}`,
			`{"name": "bad", "version": 1, "stores": [{"name": "s", "keyPath": "not a path"}]}`,
			`{"name": "bad", "version": 1, "stores": [{"name": "s", "records": [{"value": "no key"}]}]}`,
			`{"name": "bad", "version": 1, "stores": [{"name": "s", "records": [{"key": 1, "valueEncoded": {"what": 1}}]}]}`,
		} {
			v.fails("browser_set_storage_state", withDatabase(`{"name": "good", "version": 1}, `+database), "invalid_argument", "Nothing was set", `"bad" of `+club.URL)
		}
		v.goTo(club.Page("<p>Empty"))
		v.do("browser_storage_state", harness.Args{"path": "empty.json"})
		saved, _ := os.ReadFile(filepath.Join(folder, "empty.json"))
		harness.Contains(t, string(saved), `{"cookies":[],"origins":[]}`)
	})
}

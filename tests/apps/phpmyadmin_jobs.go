//go:build linux

package apps

import (
	"encoding/csv"
	"errors"
	"strings"
)

func signInToPHPMyAdmin(p *Player) {
	p.open("/")
	p.submitForm(button("Log in"), entry{field("Username"), User}, entry{field("Password"), Password})
}

func openTable(p *Player, route, table string) {
	p.open("/index.php?route=" + route + "&db=shop&table=" + table)
}

var phpMyAdminJobs = []Job{
	{
		Name:      "sign-in-and-edit-cell",
		Params:    Params{"product": "Rake", "old": "18.50", "new": "19.25"},
		SignedOut: true,
		Play: func(p *Player, in Params) {
			signInToPHPMyAdmin(p)
			p.click(link("shop"))
			p.click(link("products"))
			p.doubleClick(named(in["old"]).inRow(in["product"]))
			p.enter(field("").holding(in["old"]), in["new"])
		},
		Check: func(o Outcome, in Params) error {
			return o.hasRows(in["new"], "SELECT price FROM products WHERE name = ?", in["product"])
		},
		Replay: Replay{Params: Params{"product": "Basil", "new": "2.35"}},
	},
	{
		Name:   "export-csv",
		Params: Params{"table": "suppliers"},
		Play: func(p *Player, in Params) {
			openTable(p, "/table/export", in["table"])
			p.submitForm(button("Export"), entry{field("Format"), "CSV"})
		},
		Check: func(o Outcome, in Params) error {
			file, err := o.download(in["table"] + ".csv")
			if err != nil {
				return err
			}
			records, err := csv.NewReader(strings.NewReader(file)).ReadAll()
			if err != nil || len(records) == 0 {
				return errors.Join(errors.New("the file is no CSV"), err)
			}
			var rows []string
			for _, record := range records[1:] {
				rows = append(rows, row(record...))
			}
			return o.hasRows(strings.Join(rows, "\n"), "SELECT * FROM "+in["table"])
		},
		Replay: Replay{Params: Params{"table": "coupons"}},
	},
	{
		Name:   "insert-row",
		Params: Params{"name": "Dibber", "kind": "tool", "price": "5.60", "stock": "14"},
		Play: func(p *Player, in Params) {
			openTable(p, "/table/change", "products")
			p.submitForm(
				button("Go"),
				entry{named("", "textbox").after("varchar(60)"), in["name"]},
				entry{named("", "combobox").after("enum"), in["kind"]},
				entry{named("", "textbox").after("decimal(6,2)"), in["price"]},
				entry{named("", "textbox").after("decimal(6,2)", "int(11)"), in["stock"]},
			)
		},
		Check: func(o Outcome, in Params) error {
			return o.hasRows(row(in["kind"], in["price"], in["stock"]), "SELECT kind, price, stock FROM products WHERE name = ?", in["name"])
		},
		Replay: Replay{Params: Params{"name": "Seed tray", "kind": "pot", "price": "3.15", "stock": "40"}},
	},
	{
		Name:   "run-sql",
		Params: Params{"view": "low_stock", "limit": "10"},
		Play: func(p *Player, in Params) {
			p.open("/index.php?route=/database/sql&db=shop")
			p.fillEditor(editor().after("Run SQL query"),
				"CREATE VIEW "+in["view"]+" AS\n  SELECT name\n  FROM products\n  WHERE (stock < "+in["limit"]+");")
			p.click(button("Go"))
		},
		Check: func(o Outcome, in Params) error {
			want, err := o.query("SELECT name FROM products WHERE stock < ?", in["limit"])
			return errors.Join(err, o.hasRows(want, "SELECT * FROM "+in["view"]))
		},
		Replay: Replay{Params: Params{"view": "reorder", "limit": "32"}},
	},
	{
		Name:   "delete-row",
		Params: Params{"code": "SUMMER"},
		Play: func(p *Player, in Params) {
			p.click(link("shop"))
			p.click(link("coupons"))
			p.click(link("Delete").inRow(in["code"]))
			p.click(button("OK"))
		},
		Check: func(o Outcome, in Params) error {
			return o.hasRows(row("2", "0"), "SELECT count(*), sum(code = ?) FROM coupons", in["code"])
		},
		Replay: Replay{Params: Params{"code": "AUTUMN"}},
	},
	{
		Name:   "import-sql",
		Params: Params{"table": "seasons", "value": "Früh"},
		Play: func(p *Player, in Params) {
			p.open("/index.php?route=/database/import&db=shop")
			p.upload(named("Browse", "file", "button"), "import.sql", "CREATE TABLE "+in["table"]+" AS SELECT '"+in["value"]+"' AS name;\n")
			p.click(button("Import"))
		},
		Check: func(o Outcome, in Params) error { return o.hasRows(in["value"], "SELECT name FROM "+in["table"]) },
		Replay: Replay{
			Expected: Params{"table": "months", "value": "März"},
			File: func(in Params) (string, string) {
				return "months.sql", "CREATE TABLE " + in["table"] + " AS SELECT '" + in["value"] + "' AS name;\n"
			},
		},
	},
	{
		Name:   "search-table",
		Params: Params{"name": "Radish"},
		Play: func(p *Player, in Params) {
			openTable(p, "/table/search", "products")
			p.submitForm(button("Go"), entry{named("", "textbox").after("varchar(60)"), in["name"]})
			p.readCell(in["name"], "stock")
		},
		Check: func(o Outcome, in Params) error {
			return o.hasRows(o.Answer, "SELECT stock FROM products WHERE name = ?", in["name"])
		},
		Replay: Replay{
			Params: Params{"name": "Trowel"},
			Answer: func(text string, in Params) string { return firstGroup(in["name"]+`\W+tool\W+[\d.]+\W+(\d+)`, text) },
		},
	},
}

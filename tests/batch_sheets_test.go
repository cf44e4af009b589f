package tests

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"spyglass/internal/jobs"
	"spyglass/internal/jobs/jobstest"
	"spyglass/tests/harness"
)

const orderWorkbook = "../internal/sheet/testdata/libreoffice.xlsx"

// labels fails for a negative price, until it is saved without that line.
func labels(firstLine string) harness.Args {
	return harness.Args{
		"name": "labels", "overwrite": true,
		"source": "async function run({ name, post_code, price = 1, shop }) {\n" + firstLine +
			"\nreturn [{ label: `${shop}/${name}/${post_code}`, due: -price }, { label: '=1+1', status: 'spare' }] }",
		"parameters": []harness.Args{
			{"name": "name", "type": "string", "required": true},
			{"name": "post_code", "type": "string"},
			{"name": "price", "type": "number"},
			{"name": "shop", "type": "string", "required": true},
		},
	}
}

const refusesRefunds = "if (price < 0) throw new Error('no refunds')"

func TestASheetOverREST(t *testing.T) {
	t.Parallel()
	workbook, err := os.ReadFile(orderWorkbook)
	if err != nil {
		t.Fatal(err)
	}
	jobstest.OnBoth(t, func(t *testing.T, database jobs.Options) {
		server := harness.Start(t, harness.Settings{"DATABASE_URL": database.URL})
		server.Call("script_save", labels(refusesRefunds))
		const route = "/v1/scripts/labels/batches"
		for _, c := range []struct{ query, contentType, body, want string }{
			{"?param=shop=A", "text/csv", "name;price\nAda;1,234\n", `row 2, column B (price): \"1,234\" is ambiguous`},
			{"?param=shop=A", "application/vnd.ms-excel", "name,prise\nAda,1\n", `If it is \"price\"`},
			{"", "text/csv", "name\nAda\n", `no column \"shop\"`},
			{"?param=shops=A&param=shop=A", "text/csv", "name\nAda\n", `unknown parameter \"shops\"`},
			{"", "text/csv", "", "the sheet is empty"},
			{"", "application/x-www-form-urlencoded", "name\nAda\n", "a Content-Type such as text/csv"},
			{"?sheet=Orders", "application/json", `{"params": [{"name": "Ada", "shop": "A"}]}`, "With JSON, leave them out"},
		} {
			reply := server.HTTP(http.MethodPost, route+c.query, c.body, "Content-Type: "+c.contentType)
			if reply.Status/100 != 4 || !strings.Contains(reply.Body, c.want) {
				t.Errorf("%q: got %d %s, want %s", c.body, reply.Status, reply.Body, c.want)
			}
		}
		server.Call("script_batch_list", nil).Has("No batches yet.")

		start := func(query, contentType, body string, wanted ...string) string {
			t.Helper()
			reply := server.HTTP(http.MethodPost, route+query, body, "Content-Type: "+contentType)
			harness.Contains(t, reply.Body, wanted...)
			var batch struct {
				ID string `json:"batch_id"`
			}
			if err := json.Unmarshal([]byte(reply.Body), &batch); err != nil {
				t.Fatal(err)
			}
			server.Call("script_batch_get", harness.Args{"batch_id": batch.ID, "wait_seconds": 100}).Has("is completed")
			return batch.ID
		}
		results := func(id, query string) string {
			return server.HTTP(http.MethodGet, "/v1/batches/"+id+"/results"+query, "", "Accept: text/csv").Body
		}
		id := start("?param=shop=A,B&ignore_column=prise", "text/csv; charset=iso-8859-2", "Name;Prise\r\n\xa3\xf3d\xbc;1\r\n")
		harness.Contains(t, results(id, ""), `"A,B/Łódź/undefined"`)
		start("", "text/plain", `{"params": [{"name": "Ada", "shop": "A"}], "concurrency": 3}`, `"concurrency":3`)

		id = start("?param=shop=A&concurrency=1&retries=1", "application/octet-stream", string(workbook), `"concurrency":1,"retries":1,"total":3`, `E \"Gift\"`)
		harness.Contains(t, results(id, ""), "\ufeffitem,name,post_code,price,shop,status,label,due,output.status,code,error,",
			"\r\n1,Zoë Müller,01067,1234.567,A,completed,A/Zoë Müller/01067,-1234.567,,,",
			"\r\n1,Zoë Müller,01067,1234.567,A,completed,'=1+1,,spare,,",
			"\r\n3,Ada,90210,-3,A,failed,,,,script_failed,", "no refunds")
		if page := results(id, "?after=1&limit=1"); strings.Count(page, "\r\n2,") != 2 || strings.Count(page, "\r\n") != 3 {
			t.Errorf("after and limit gave %q", page)
		}
		link := server.HTTP(http.MethodGet, "/v1/batches/"+id+"/results?format=csv&status=failed", "")
		harness.Contains(t, link.Header.Get("Content-Disposition"), "labels-"+id+".csv")
		harness.Lacks(t, link.Body, "completed")
		harness.Contains(t, results("batch-none", ""), "not_found")

		server.Call("script_save", labels(""))
		server.Call("script_batch_retry_failed", harness.Args{"batch_id": id})
		server.Call("script_batch_get", harness.Args{"batch_id": id, "wait_seconds": 100}).Has("3 completed, 0 failed")
		harness.Contains(t, results(id, ""), "A/Ada/90210,3,")
		server.Fails("script_batch_retry_failed", harness.Args{"batch_id": id}, "conflict", "nothing to run again")
	})
}

func TestASheetFromTheCommandLine(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, nil)
	server.Call("script_save", labels(refusesRefunds))
	run := func(exitCode int, args ...string) harness.Outcome {
		t.Helper()
		outcome := harness.Run(t, server.Settings, append([]string{"script", "run", "labels"}, args...)...)
		if outcome.ExitCode != exitCode {
			t.Fatalf("%v: got %+v, want exit code %d", args, outcome, exitCode)
		}
		return outcome
	}
	damaged := filepath.Join(t.TempDir(), "orders.csv")
	if err := os.WriteFile(damaged, []byte("Orders\r\n\r\nName;Post code\r\nAda;1,23E+15\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	harness.Contains(t, run(2, "shop=A", "--each", damaged).Stderr, "orders.csv: row 4, column B (post_code)", "Nothing was run")
	harness.Contains(t, run(2, "--format", "csv").Stderr, "Add --each")

	first := run(1, "shop=A", "--each", orderWorkbook, "--format", "csv")
	harness.Contains(t, first.Stderr, "warning: No parameter takes these columns", "2 completed, 1 failed")
	id := regexp.MustCompile(`--retry-failed (\S+)`).FindStringSubmatch(first.Stderr)[1]
	if served := server.HTTP(http.MethodGet, "/v1/batches/"+id+"/results?format=csv", "").Body; first.Stdout != served {
		t.Errorf("printed %q\nserved  %q", first.Stdout, served)
	}
	harness.Contains(t, run(2, "--retry-failed", id, "shop=B").Stderr, "keeps its batch's parameters")

	server.Call("script_save", labels(""))
	server.Stop()
	again := run(0, "--retry-failed", id)
	harness.Contains(t, again.Stderr, "1 of 3 items again")
	if strings.Count(again.Stdout, `"status":"completed","attempts":1`) != 2 || strings.Count(again.Stdout, `"status":"completed","attempts":2`) != 1 {
		t.Errorf("not just the failure ran again: %s", again.Stdout)
	}
}

package script

import (
	"strings"
	"testing"

	"spyglass/openapi"
)

func TestARepairStaysOnTheHostsOfTheScriptAndItsFailedRun(t *testing.T) {
	script := body("await browser.goto('https://shop.example:8443/a'); await browser.goto(`https://${params.host}/`); log('https://*.example');")
	failed := &runFile{
		RunRecord:  RunRecord{Failure: &openapi.ScriptFailure{URL: "https://pay.example/?next=https://other.example/"}},
		failedPage: failedPage{Hosts: []string{"id.example", "shop.example"}},
	}
	values := map[string]any{"site": "http://[::1]:8080/", "note": "see https://other.example/"}
	if got := strings.Join(repairDomains(script, failed, values), " "); got != "::1 id.example pay.example shop.example" {
		t.Errorf("got %s", got)
	}
	script.Domains = []string{"shop.example"}
	if got := strings.Join(repairDomains(script, failed, values), " "); got != "shop.example" {
		t.Errorf("the failure widened the script's domains to %s", got)
	}
}

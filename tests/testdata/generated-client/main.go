// This program fills in a form through the client that its test generates beside it.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"
)

func main() {
	ctx, session, serverURL, formURL := context.Background(), "generated", os.Args[1], os.Args[2]
	client, err := NewClientWithResponses(serverURL)
	if err != nil {
		log.Fatal(err)
	}

	page := must(client.BrowserNavigateWithResponse(ctx, session, BrowserNavigateJSONRequestBody{Url: formURL}))
	fmt.Println("opened", page.JSON200.Url)
	must(client.BrowserFillWithResponse(ctx, session, BrowserFillJSONRequestBody{Selector: new("[name=name]"), Value: "Zoë Example"}))
	must(client.BrowserFillWithResponse(ctx, session, BrowserFillJSONRequestBody{Selector: new("#email"), Value: "zoe@example.com"}))
	must(client.BrowserSelectOptionWithResponse(ctx, session, BrowserSelectOptionJSONRequestBody{Selector: new("#delivery"), Values: []string{"store"}}))

	stale := must(client.BrowserClickWithResponse(ctx, session, BrowserClickJSONRequestBody{Ref: new("e9999")}))
	fmt.Println("a dead ref is", stale.ApplicationproblemJSONDefault.Code)
	placed := must(client.BrowserClickWithResponse(ctx, session, BrowserClickJSONRequestBody{Selector: new("text=Place order")}))
	fmt.Println(placed.JSON200.Text)

	must(client.ScriptSaveWithResponse(ctx, "greet", ScriptSaveJSONRequestBody{
		Source: "function run({ name }) { return 'Hello ' + name }", Parameters: &[]ScriptParameter{{Name: "name", Type: "string"}},
	}))
	batch := must(client.ScriptBatchStartWithBodyWithResponse(ctx, "greet", &ScriptBatchStartParams{Concurrency: new(int64(1))}, "text/csv", strings.NewReader("Name\nAda\n"))).JSON200
	must(client.ScriptBatchGetWithResponse(ctx, batch.BatchId, &ScriptBatchGetParams{WaitSeconds: new(int64(100))}))
	results := must(client.ScriptBatchResultsWithResponse(ctx, batch.BatchId, &ScriptBatchResultsParams{Format: new(ScriptBatchResultsParamsFormat("csv"))}))
	fmt.Println(string(results.Body))
}

func must[T any](response T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return response
}

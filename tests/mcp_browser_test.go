package tests

import (
	"bytes"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"spyglass/tests/harness"
	"spyglass/tests/site"
)

func readResource(t *testing.T, client *harness.MCP, uri string) string {
	t.Helper()
	result, err := client.ReadResource(t.Context(), &sdk.ReadResourceParams{URI: uri})
	if err != nil {
		t.Fatalf("%s: %v", uri, err)
	}
	return result.Contents[0].Text
}

func TestMCPFillsInAFormAndSeesIt(t *testing.T) {
	t.Parallel()
	shop := site.Start(t)
	everyTransport(t, harness.Settings{"ALLOW_PRIVATE_NETWORK": "true"}, func(t *testing.T, _ *harness.Server, client *harness.MCP) {
		harness.Contains(t, client.Call("browser_navigate", harness.Args{"url": shop.URL + "/task/form", "max_chars": "5000"}), "Full name")
		client.Call("browser_select_option", harness.Args{"selector": "#delivery", "values": "Collect in store", "ref": nil})
		harness.Contains(t, client.Call("browser_fill", harness.Args{"selector": "#email", "value": "zoe@example.com", "submit": "true"}),
			"Received Guest / zoe@example.com / store")

		_, result := client.Try("browser_screenshot", harness.Args{"format": "png"})
		picture, ok := result.Content[0].(*sdk.ImageContent)
		if !ok {
			t.Fatalf("a screenshot gave %v", result.Content[0])
		}
		if _, err := png.Decode(bytes.NewReader(picture.Data)); err != nil || picture.MIMEType != "image/png" {
			t.Errorf("the image is %s: %v", picture.MIMEType, err)
		}
	})
}

func TestMCPClientsChooseTheirSession(t *testing.T) {
	t.Parallel()
	server, shop := harness.Start(t, harness.Settings{"ALLOW_PRIVATE_NETWORK": "true"}), site.Start(t)
	older, newer := server.MCP(harness.Revision2025, "?session=older"), server.MCP(harness.Revision2026, "?session=newer")
	older.Call("browser_navigate", harness.Args{"url": shop.Page("<p>For the older")})
	newer.Call("browser_navigate", harness.Args{"url": shop.Page("<p>For the newer")})

	server.Call("browser_snapshot", harness.Args{"session": "older"}).Has("For the older")
	harness.Contains(t, readResource(t, newer, "spyglass://browser/page/current"), "For the newer")
	harness.Contains(t, older.Call("browser_snapshot", harness.Args{"session": "newer"}), "For the newer")
}

func TestMCPResources(t *testing.T) {
	t.Parallel()
	client, shop := harness.Stdio(t, harness.Settings{"ALLOW_PRIVATE_NETWORK": "true"}), site.Start(t)
	address := shop.Page(`<title>Seeds</title><p>Sow in spring<script>console.error("frost")</script>`)
	client.Call("browser_navigate", harness.Args{"url": address})
	for uri, want := range map[string]string{
		"server/capabilities":  "browser_navigate",
		"browser/tabs":         "Seeds",
		"browser/page/current": "Sow in spring",
		"browser/page/t1":      "Sow in spring",
		"browser/downloads":    "ownload",
		"browser/logs/network": address,
		"browser/logs/console": "frost",
	} {
		harness.Contains(t, readResource(t, client, "spyglass://"+uri), want)
	}
	if _, err := client.ReadResource(t.Context(), &sdk.ReadResourceParams{URI: "spyglass://browser/page/t99"}); err == nil {
		t.Error("a tab that doesn't exist was read")
	}

	tabs, err := client.Complete(t.Context(), &sdk.CompleteParams{
		Ref:      &sdk.CompleteReference{Type: "ref/resource", URI: "spyglass://browser/page/{tab}"},
		Argument: sdk.CompleteParamsArgument{Name: "tab", Value: "t"},
	})
	if err != nil || !slices.Equal(tabs.Completion.Values, []string{"t1"}) {
		t.Errorf("completing a tab gave %+v, %v", tabs, err)
	}
}

func TestPromptsAndInstructionsNameOnlyToolsOnOffer(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, nil)
	all := server.MCP(harness.Revision2025, "").ToolNames()
	for query, prompts := range map[string]int{"": 4, "?toolsets=core": 3, "?toolsets=web": 1} {
		client := server.MCP(harness.Revision2025, query)
		texts := []string{client.InitializeResult().Instructions}
		for prompt, err := range client.Prompts(t.Context(), nil) {
			if err != nil {
				t.Fatal(err)
			}
			result, err := client.GetPrompt(t.Context(), &sdk.GetPromptParams{
				Name: prompt.Name, Arguments: map[string]string{"url": "shop.test", "question": "Why?"},
			})
			if err != nil {
				t.Fatal(err)
			}
			texts = append(texts, result.Messages[0].Content.(*sdk.TextContent).Text)
		}
		if len(texts) != 1+prompts {
			t.Errorf("%q has %d prompts", query, len(texts)-1)
		}
		offered := client.ToolNames()
		absent := slices.DeleteFunc(slices.Clone(all), func(name string) bool { return slices.Contains(offered, name) })
		harness.Lacks(t, strings.Join(texts, "\n"), append(absent, "{")...)
	}
	if _, err := server.MCP(harness.Revision2026, "").GetPrompt(t.Context(), &sdk.GetPromptParams{Name: "extract-page"}); err == nil {
		t.Error("a prompt was given without its required argument")
	}
}

func TestTwoClientsShareABrowserAndKeepItsLogins(t *testing.T) {
	t.Parallel()
	shop, folder := site.Start(t), alsoSet(newFolder(t), "ALLOW_PRIVATE_NETWORK", "true")
	first, second := harness.Stdio(t, folder), harness.Stdio(t, folder)
	first.Call("browser_navigate", harness.Args{"url": shop.Page(`<p>Signed in<script>document.cookie = "user=zoe; max-age=999"</script>`)})
	harness.Contains(t, second.Call("browser_snapshot", nil), "Signed in")

	_ = first.Close()
	harness.Contains(t, second.Call("browser_navigate", harness.Args{"url": shop.Page(`<script>document.write(document.cookie)</script>`)}), "user=zoe")
}

func TestCallSavesAScreenshot(t *testing.T) {
	t.Parallel()
	server, shop := harness.Start(t, harness.Settings{"ALLOW_PRIVATE_NETWORK": "true"}), site.Start(t)
	harness.Contains(t, printed(t, harness.Run(t, server.Settings, "call", "browser_navigate", "url="+shop.URL+"/echo?text=a,b")), "a,b")
	path := filepath.Join(t.TempDir(), "page.png")
	printed(t, harness.Run(t, server.Settings, "call", "browser_screenshot", "format=png", "--output", path))
	saved, _ := os.ReadFile(path)
	if _, err := png.Decode(bytes.NewReader(saved)); err != nil {
		t.Error(err)
	}
}

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/schollz/progressbar/v3"

	"spyglass/api"
	"spyglass/internal/activity"
	"spyglass/internal/config"
	"spyglass/internal/crawl"
	"spyglass/internal/egress"
	"spyglass/internal/words"
	"spyglass/openapi"
)

type crawlCommand struct {
	URL    string `arg:"" help:"Where to start. The crawl keeps to its host and path."`
	Folder string `arg:"" optional:"" help:"A new or empty folder for the pages. By default it is named for the host."`

	Query    string   `short:"q" help:"Print the best passages about this, and write no files."`
	Include  []string `placeholder:"PATTERN" sep:"none" help:"Read only addresses with this in them. * matches anything."`
	Exclude  []string `placeholder:"PATTERN" sep:"none" help:"Leave out addresses with this in them."`
	MaxPages int      `default:"50" help:"The most pages to read, up to 1000."`
}

func (*crawlCommand) Help() string { return "It needs no server." }

func (c *crawlCommand) Run(ctx context.Context, settings *config.Config) error {
	bar := progressbar.NewOptions(max(c.MaxPages, 1), progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetVisibility(isTerminal(os.Stderr)),
		progressbar.OptionShowCount(), progressbar.OptionFullWidth(), progressbar.OptionClearOnFinish())
	ctx = openapi.WithProgress(ctx, func(message string) {
		var done, total int
		if _, err := fmt.Sscanf(message, api.CrawlProgress, &done, &total); err == nil {
			bar.ChangeMax(total)
			_ = bar.Set(done)
		}
	})
	if err := c.chooseFolder(); err != nil {
		return exitError{err, exitUsage}
	}
	p, err := assemble(settings, new(activity.Stream), nil)
	if err != nil {
		return err
	}
	defer p.close()
	found, err := openapi.CallFor[struct {
		Pages    []crawl.Page
		Failures []crawl.Failure
		Notes    []string
		Text     string
	}](ctx, p.client, "crawl_site", map[string]any{
		"url": c.URL, "query": c.Query, "max_pages": c.MaxPages, "markdown": c.Query == "",
		"include": append([]string{}, c.Include...), "exclude": append([]string{}, c.Exclude...),
	})
	_ = bar.Clear()
	if problem, ok := errors.AsType[*openapi.Problem](err); ok {
		return callCommand{}.failed(problem)
	} else if err != nil {
		return err
	}
	if c.Query != "" {
		fmt.Println(printable(found.Text))
		return nil
	}
	for _, page := range found.Pages {
		if err := writePage(c.Folder, page); err != nil {
			return err
		}
	}
	for _, failure := range found.Failures {
		fmt.Fprintln(os.Stderr, printable(failure.URL+": "+failure.Reason))
	}
	fmt.Println(printable(strings.Join(append([]string{fmt.Sprintf("Wrote %s to %s.", words.Count(len(found.Pages), "page"), c.Folder)}, found.Notes...), "\n")))
	return nil
}

func (c *crawlCommand) chooseFolder() error {
	if c.Query != "" && c.Folder != "" {
		return errors.New("--query prints passages, and writes no files. Leave out the folder or the query")
	}
	start, err := egress.ParseURL(c.URL)
	if err != nil || c.Query != "" {
		return err
	}
	c.Folder = cmp.Or(c.Folder, fileName(start.Hostname()))
	entries, err := os.ReadDir(c.Folder)
	if len(entries) > 0 {
		return fmt.Errorf("%s is not empty. Name another folder", c.Folder)
	} else if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

var unsafeInName = regexp.MustCompile(`[^\pL\pN._-]+`)

// fileName is a name that every system takes, and that is neither hidden nor a way up.
func fileName(text string) string {
	name := strings.Trim(unsafeInName.ReplaceAllString(fmt.Sprintf("%.60s", text), "_"), ".")
	if !filepath.IsLocal(name) {
		return "_" + name
	}
	return name
}

// writePage saves a page under its path, beside any other whose name comes out the same.
func writePage(folder string, page crawl.Page) error {
	address, err := url.Parse(page.URL)
	if err != nil {
		return err
	}
	above, name := path.Split(address.Path)
	for part := range strings.FieldsFuncSeq(fmt.Sprintf("%.200s", above), func(r rune) bool { return r == '/' }) {
		folder = filepath.Join(folder, strings.ReplaceAll(fileName(part), ".md", "_md"))
	}
	if err := os.MkdirAll(folder, 0o750); err != nil {
		return err
	}
	for _, extension := range []string{".html", ".htm", ".md"} {
		name = strings.TrimSuffix(name, extension)
	}
	name = fileName(strings.TrimSpace(cmp.Or(name, "index") + " " + address.RawQuery))
	for n, unique := 2, name; ; n, unique = n+1, fmt.Sprint(name, "-", n) {
		file, err := os.OpenFile(filepath.Join(folder, unique+".md"), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if errors.Is(err, fs.ErrExist) {
			continue
		} else if err != nil {
			return err
		}
		_, err = fmt.Fprintf(file, "---\nurl: %q\ntitle: %q\n---\n\n%s\n", page.URL, page.Title, page.Markdown)
		return errors.Join(err, file.Close())
	}
}

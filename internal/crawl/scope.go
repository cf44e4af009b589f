package crawl

import (
	"mime"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"spyglass/internal/fault"
)

const maxPatterns, maxPatternBytes = 50, 500

// scope is the part of a site that a crawl keeps to.
type scope struct {
	host string
	// folder ends with a slash.
	folder           string
	include, exclude *regexp.Regexp
}

// center puts the scope around an address. A last part with a dot is a file, unless it is a version such as 3.11.
func (s *scope) center(start *url.URL) {
	s.host, s.folder = hostOf(start), start.Path
	if strings.Trim(path.Ext(start.Path), ".0123456789x") != "" {
		s.folder = path.Dir(start.Path)
	}
	s.folder = strings.TrimSuffix(s.folder, "/") + "/"
}

// folderAbove is the folder of a start such as /docs/intro, if no link shows it to be a folder itself. Else it is the scope's own.
func (s *scope) folderAbove(start *url.URL, links []link) string {
	isBeneath := func(l link) bool {
		address, err := l.address()
		return err == nil && s.holds(address) && keyOf(address) != keyOf(start)
	}
	if s.folder != start.Path+"/" || slices.ContainsFunc(links, isBeneath) {
		return s.folder
	}
	return strings.TrimSuffix(path.Dir(start.Path), "/") + "/"
}

func hostOf(address *url.URL) string {
	return strings.TrimSuffix(strings.ToLower(address.Host), map[string]string{"http": ":80", "https": ":443"}[address.Scheme])
}

func (s *scope) isOnHost(address *url.URL) bool {
	return (address.Scheme == "http" || address.Scheme == "https") && hostOf(address) == s.host
}

func (s *scope) holds(address *url.URL) bool {
	return s.isOnHost(address) && strings.HasPrefix(path.Clean("/"+address.Path)+"/", s.folder)
}

// wants reports whether the caller's patterns let an address in.
func (s *scope) wants(address *url.URL) bool {
	matches := func(patterns *regexp.Regexp) bool {
		return slices.ContainsFunc([]string{address.Path, address.RequestURI(), address.Scheme + "://" + address.Host + address.RequestURI()}, patterns.MatchString)
	}
	return (s.include == nil || matches(s.include)) && (s.exclude == nil || !matches(s.exclude))
}

// compile joins patterns, in which * matches anything. Each may match any stretch of a path, or the start of a whole address.
func compile(name string, patterns []string) (*regexp.Regexp, error) {
	if len(patterns) == 0 {
		return nil, nil
	}
	var all []string
	for _, pattern := range patterns {
		if pattern == "" || len(pattern) > maxPatternBytes || len(patterns) > maxPatterns {
			return nil, fault.New(fault.InvalidArgument, "%s takes up to %d patterns of 1 to %d bytes, such as /blog/*.", name, maxPatterns, maxPatternBytes)
		}
		written := strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(pattern, "")), `\*`, ".*")
		if !strings.Contains(pattern, "://") {
			written = "^(?:/.*)?" + written
		}
		all = append(all, written)
	}
	return regexp.Compile(strings.Join(all, "|"))
}

var otherFiles = strings.Fields(".css .js .mjs .map .zip .gz .tgz .bz2 .xz .tar .exe .dmg .deb .rpm .whl .jar .iso .ico .woff .woff2 .ttf .mp3 .mp4 .webm .epub .rss .atom .xml")

// looksLikeText saves asking for what its name shows to be a picture, an archive or a program.
func looksLikeText(address *url.URL) bool {
	extension := strings.ToLower(path.Ext(address.Path))
	return !slices.Contains(otherFiles, extension) && !strings.HasPrefix(mime.TypeByExtension(extension), "image/")
}

// keyOf is the same for the spellings of one page's address.
func keyOf(address *url.URL) string {
	query := slices.DeleteFunc(strings.Split(address.RawQuery, "&"), func(pair string) bool { return pair == "" || strings.HasPrefix(pair, "utm_") })
	slices.Sort(query)
	return strings.TrimSuffix(strings.TrimSuffix(address.Path, "/index.html"), "/") + "?" + strings.Join(query, "&")
}

package hook

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/mosaicstack/mosaic/capability/migrate"
)

// legacy objects to a program that is one of the legacy scripts, and reports whether it did.
// What removal keeps, such as a brain guard, has no replacement and may run.
func (s *script) legacy(program string) bool {
	name, ok := s.inTree(program)
	if !ok {
		return false
	}
	settings := migrate.SettingsOf(s.Resolver.Host)
	if settings.Keeps(name) {
		return false
	}
	guess := "mosaic " + s.nearest(strings.FieldsFunc(path.Base(name), func(r rune) bool { return strings.ContainsRune("-_.", r) }))
	s.block("a legacy script", cmp.Or(strings.Join(settings.Replacements(s.Catalog, name), "` or `"), guess))
	return true
}

// inTree returns a program's path below the legacy tree, if it is there.
func (s *script) inTree(program string) (string, bool) {
	for _, dir := range s.Resolver.Host.ScriptDirs() {
		if name, ok := strings.CutPrefix(s.absolute(program), dir+"/"); ok && strings.Contains(program, "/") {
			return name, true
		}
		if resolved := s.Machine.Resolve(dir); resolved != "" {
			if name, ok := strings.CutPrefix(s.locate(program), resolved+"/"); ok {
				return name, true
			}
		}
	}
	return "", false
}

// locate returns the file that a program's name leads to, or "".
func (s *script) locate(program string) string {
	if strings.Contains(program, "/") {
		return s.Machine.Resolve(s.absolute(program))
	}
	for dir := range strings.SplitSeq(s.lookup("PATH"), ":") {
		file := s.absolute(path.Join(dir, program))
		if info, err := s.Resolver.Host.Stat(file); err == nil && !info.IsDir() {
			return s.Machine.Resolve(file)
		}
	}
	return ""
}

// interpreted is legacy for an interpreter's operand, which may also be in the working directory.
func (s *script) interpreted(file string) bool {
	return file != "" && (s.legacy(file) || s.legacy(s.absolute(file)))
}

// The flags of curl and wget whose value is a body, and those whose value is other text.
const (
	bodyFlags = "-d --data --data-raw --data-binary --data-urlencode --json -F --form --post-data"
	textFlags = "-H --header -e --referer -A --user-agent -o --output -w --write-out"
)

// request objects to an HTTP client that is aimed at a registered forge.
func (s *script) request(program string, args []string) {
	reg, err := s.Resolver.Registry()
	if s.err = err; err != nil {
		return
	}
	var method, implied, route string
	aimed := false
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case slices.Contains(strings.Fields(bodyFlags), arg):
			implied = "POST"
			i++
		case slices.Contains(strings.Fields(textFlags), arg):
			i++
		case slices.Contains([]string{"GET", "POST", "PATCH", "PUT", "DELETE"}, strings.TrimPrefix(arg, "-X")):
			method = strings.TrimPrefix(arg, "-X")
		default:
			for _, forge := range reg.Gitea {
				for _, base := range []string{forge.URL.Value, forge.FileURL} {
					if rest, ok := below(strings.TrimPrefix(arg, "--url="), base); ok {
						route, aimed = rest, true
					}
				}
			}
		}
	}
	if aimed {
		s.object(program+" to a registered forge", routeWords(cmp.Or(method, implied, "GET"), route))
	}
}

// below returns the path of address within base, if it lies there. The scheme does not count.
func below(address, base string) (string, bool) {
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	address, _, _ = strings.Cut(address, "?")
	a, errA := url.Parse(strings.NewReplacer("%", "%25", " ", "%20").Replace(address))
	b, errB := url.Parse(base)
	if errA != nil || errB != nil || authority(a) != authority(b) || b.Host == "" {
		return "", false
	}
	return strings.CutPrefix(path.Clean("/"+a.Path)+"/", strings.TrimSuffix(b.Path, "/")+"/")
}

func authority(u *url.URL) string {
	host := strings.ToLower(strings.TrimSuffix(u.Hostname(), "."))
	if host == "localhost" {
		host = "127.0.0.1"
	}
	if port := u.Port(); port != "" && port != "80" && port != "443" {
		return host + ":" + port
	}
	return host
}

// routeWords describes a request of Gitea's API as a resource and a verb.
func routeWords(method, route string) []string {
	words := strings.FieldsFunc(strings.TrimPrefix(route, "api/v1/repos/"), func(r rune) bool { return r == '/' })
	if len(words) <= 2 {
		return []string{"repo", "view"}
	}
	words = words[2:] // after the owner and the name
	switch {
	case method == "GET" && len(words) == 1:
		return append(words, "list")
	case method == "GET" && len(words) == 2:
		return append(words, "view")
	case method == "GET" && slices.Contains(words, "comments"):
		return []string{"comment", "list"}
	case method == "POST" && slices.Contains(words, "reviews"):
		return []string{"pr", "review"}
	}
	return append(words, map[string]string{"POST": "create", "PATCH": "edit", "DELETE": "delete", "GET": "view"}[method])
}

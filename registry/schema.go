package registry

import (
	"errors"
	"net/url"
	"path"
	"strconv"
	"strings"
	"unicode"
)

// setting is one key of schema v1, apart from the instances.
type setting struct {
	key, override, fallback string
	parse                   func(Host, string) (string, error)
	in                      func(*Registry) *Value
}

var settings = []setting{
	{"brainHome", "MOSAIC_BRAIN_HOME_OVERRIDE", "~/.mosaic", Host.Expand,
		func(r *Registry) *Value { return &r.BrainHome }},
	{"fleet.socket", "MOSAIC_FLEET_SOCKET_OVERRIDE", "", parseSocketName,
		func(r *Registry) *Value { return &r.FleetSocket }},
	{"harnessConfig.pi.agentDir", "MOSAIC_HARNESS_CONFIG_PI_AGENT_DIR_OVERRIDE", "~/.pi/agent", Host.Expand,
		func(r *Registry) *Value { return &r.PiAgentDir }},
	{"harnessConfig.claude.configDir", "MOSAIC_HARNESS_CONFIG_CLAUDE_CONFIG_DIR_OVERRIDE", "~/.claude", Host.Expand,
		func(r *Registry) *Value { return &r.ClaudeConfigDir }},
	{"harnessConfig.claude.secureStorageDir", "MOSAIC_HARNESS_CONFIG_CLAUDE_SECURE_STORAGE_DIR_OVERRIDE", "", Host.Expand,
		func(r *Registry) *Value { return &r.ClaudeSecureStorageDir }},
}

const (
	instancesKey           = "instances.gitea"
	instanceOverridePrefix = "MOSAIC_INSTANCES_GITEA_"
	instanceOverrideSuffix = "_URL_OVERRIDE"
)

func instanceSetting(name string) setting {
	return setting{
		key:      instancesKey + "." + name + ".url",
		override: instanceOverridePrefix + EnvName(name) + instanceOverrideSuffix,
		parse:    func(_ Host, s string) (string, error) { return ParseURL(s) },
	}
}

// InstanceNameRule describes what ValidInstanceName accepts.
const InstanceNameRule = "lower-case letters, digits and hyphens, starting with a letter"

// ValidInstanceName reports whether name matches [a-z][a-z0-9-]*.
func ValidInstanceName(name string) bool {
	return name != "" && 'a' <= name[0] && name[0] <= 'z' && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-") == ""
}

// Expand turns a leading ~ into the home directory and cleans the path.
func (h Host) Expand(p string) (string, error) {
	if p == "~" || strings.HasPrefix(p, "~/") {
		p = h.Home + p[1:]
	}
	if !path.IsAbs(p) || strings.ContainsFunc(p, unicode.IsControl) {
		return "", errors.New("must be a path that starts with / or ~/")
	}
	return path.Clean(p), nil
}

func parseSocketName(_ Host, name string) (string, error) {
	for i, c := range name {
		alphanumeric := c < unicode.MaxASCII && (unicode.IsLetter(c) || unicode.IsDigit(c))
		if !alphanumeric && (i == 0 || !strings.ContainsRune("._-", c)) || i >= 64 {
			return "", errors.New("must be a tmux socket name of up to 64 letters, digits or . _ - and not a path")
		}
	}
	return name, nil
}

// ParseURL returns a provider's base URL in canonical form: lower-case host, no
// default port, no trailing slash. Its errors never repeat the text.
func ParseURL(text string) (string, error) {
	u, err := url.Parse(strings.TrimSpace(text))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return "", errors.New("must be a URL such as https://git.example.test")
	}
	if u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return "", errors.New("must not hold a user, password, query or fragment; tokens go in a credential file")
	}
	if port, err := strconv.ParseUint(u.Port(), 10, 16); u.Port() != "" && (err != nil || port == 0) {
		return "", errors.New("must have a port between 1 and 65535")
	}
	defaultPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	host := strings.TrimSuffix(strings.ToLower(u.Host), defaultPort)
	return u.Scheme + "://" + host + strings.TrimSuffix(path.Clean("/"+u.EscapedPath()), "/"), nil
}

// Origin returns the scheme, host and port of a URL from ParseURL.
func Origin(canonicalURL string) string {
	scheme, rest, _ := strings.Cut(canonicalURL, "://")
	host, _, _ := strings.Cut(rest, "/")
	return scheme + "://" + host
}

// forbidden returns why config.json may not have a key, or "".
func forbidden(key string) string {
	word := strings.ToLower(strings.NewReplacer("_", "", "-", "").Replace(key[strings.LastIndexByte(key, '.')+1:]))
	word = strings.TrimSuffix(word, "s")
	endsIn := func(suffixes ...string) bool {
		for _, suffix := range suffixes {
			if strings.HasSuffix(word, suffix) {
				return true
			}
		}
		return false
	}
	switch {
	case endsIn("token", "password", "passwd", "secret", "apikey", "privatekey", "credential", "authorization", "cookie"):
		return "credentials belong in ~/.config/mosaic/credentials, which `mosaic init` writes"
	case endsIn("model", "effort"):
		return "model and effort defaults belong to the harness"
	case word == "grant" || word == "lane" || word == "policy":
		return "the registry grants nothing, and policy belongs to mosaicd"
	case key == "fleet.rosterPath":
		return "the roster has no configurable path"
	}
	return ""
}

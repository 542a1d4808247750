package macp

import (
	"cmp"
	"errors"
	"os"
	"path"
	"regexp"
	"strings"
	"sync"
	"syscall"

	"github.com/titanous/json5"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/textfile"
	"github.com/mosaicstack/mosaic/registry"
)

const (
	// maxIncludes bounds the files that one configuration pulls in, and so ends a cycle.
	maxIncludes = 64
	includeKey  = "$include"
)

// node is a JSON5 value, of which only objects, lists and strings matter here.
type node struct {
	text    string
	members map[string]node
	items   []node
}

// newNode takes the parser's untyped tree, since $include may stand in any object.
func newNode(value any) (n node) {
	switch v := value.(type) {
	case string:
		n.text = v
	case []any:
		for _, item := range v {
			n.items = append(n.items, newNode(item))
		}
	case map[string]any:
		n.members = map[string]node{}
		for name, member := range v {
			n.members[name] = newNode(member)
		}
	}
	return n
}

func (n node) at(names ...string) node {
	for _, name := range names {
		n = n.members[name]
	}
	return n
}

// over merges n onto base, at every depth.
func (n node) over(base node) node {
	if n.members != nil {
		for name, member := range base.members {
			if own, ok := n.members[name]; ok {
				member = own.over(member)
			}
			n.members[name] = member
		}
	}
	return n
}

// openClaw is OpenClaw's configuration. It is another program's file, so one that cannot
// be used is skipped with a warning.
type openClaw struct {
	host     registry.Host
	path     string
	root     node
	files    int
	warnings []envelope.Diagnostic
}

func loadOpenClaw(host registry.Host) *openClaw {
	c := &openClaw{host: host, path: host.OpenClawPath()}
	if _, err := host.Stat(c.path); errors.Is(err, os.ErrNotExist) {
		return c
	}
	root, err := c.load(c.path)
	if err != nil {
		c.warnings = append(c.warnings, warning("credential.skipped", "OpenClaw's configuration was skipped: %v", err))
		return c
	}
	c.root = root
	return c
}

func (c *openClaw) load(file string) (node, error) {
	info, err := c.host.Stat(file)
	if c.files++; err != nil || c.files > maxIncludes || !strings.HasPrefix(file, path.Dir(c.path)+"/") {
		return node{}, errors.New(file + " is missing, outside OpenClaw's folder, or included in a circle")
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); ok && int(stat.Uid) != os.Geteuid() {
		return node{}, errors.New(file + " belongs to another user")
	}
	if info.Mode()&0o077 != 0 {
		c.warnings = append(c.warnings, warning("credential.exposed", "other users can read or change %s; run `chmod 600 %[1]s`", file))
	}
	data, _, err := c.host.ReadFile(file)
	if err == nil {
		data, err = textfile.Decode(data)
	}
	var tree any
	if err != nil || json5.Unmarshal(data, &tree) != nil { // the parser's error could quote a key
		return node{}, errors.New(file + " cannot be read as JSON5")
	}
	return c.include(newNode(tree), path.Dir(file))
}

// include replaces each $include by its files. Later files win, and siblings over all.
func (c *openClaw) include(n node, dir string) (_ node, err error) {
	names := n.at(includeKey)
	delete(n.members, includeKey)
	for name, member := range n.members {
		if n.members[name], err = c.include(member, dir); err != nil {
			return node{}, err
		}
	}
	var base node
	for _, name := range append(names.items, names) {
		if name.text == "" {
			continue
		}
		if !path.IsAbs(name.text) {
			name.text = path.Join(dir, name.text)
		}
		included, err := c.load(path.Clean(name.text))
		if err != nil {
			return node{}, err
		}
		base = included.over(base)
	}
	return n.over(base), nil
}

// variable reads the env block, in its flat form and then its nested one.
func (c *openClaw) variable(name string) string {
	if flat := strings.TrimSpace(c.root.at("env", name).text); isKey(flat) {
		return flat
	}
	return c.root.at("env", "vars", name).text
}

var reference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{[A-Z_][A-Z0-9_]*\}|^\$[A-Z_][A-Z0-9_]*$`) })

// apiKey reads a provider's key, and resolves references to variables. One that is unset
// leaves something that is no key.
func (c *openClaw) apiKey(provider string) string {
	key := c.root.at("models", "providers", provider, "apiKey")
	if key.at("source").text == "env" {
		key.text = "${" + key.at("id").text + "}"
	} else if key.members != nil {
		c.warnings = append(c.warnings, warning("credential.skipped", "OpenClaw keeps the key for %s in a file, program or store, which mosaic does not read", provider))
	}
	return reference().ReplaceAllStringFunc(strings.TrimSpace(key.text), func(ref string) string {
		name := strings.Trim(ref, "${}")
		return cmp.Or(c.host.Getenv(name), c.variable(name), "${unset}")
	})
}

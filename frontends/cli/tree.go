package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/suggest"
)

// tree is every command, by the words that lead to it.
type tree struct{ env Env }

// node is a capability, a command, or else a group.
type node struct {
	path, summary string
	capability    *capability.Definition
	command       *Command
}

func (n node) isGroup() bool { return n.capability == nil && n.command == nil }

func (n node) name() string { return n.path[strings.LastIndexByte(n.path, ' ')+1:] }

func (t tree) leaves() []node { return slices.Collect(t.eachLeaf) }

func (t tree) eachLeaf(yield func(node) bool) {
	for _, d := range t.env.Catalog.All() {
		if !yield(node{path: d.Path, summary: d.Summary, capability: d}) {
			return
		}
	}
	for i, c := range t.env.Commands {
		if !yield(node{path: c.Path, summary: c.Summary, command: &t.env.Commands[i]}) {
			return
		}
	}
}

// children returns what is one word below a group, sorted. The root's path is "".
func (t tree) children(group string) (nodes []node) {
	prefix := strings.TrimLeft(group+" ", " ")
	for leaf := range t.eachLeaf {
		rest, below := strings.CutPrefix(leaf.path, prefix)
		if !below {
			continue
		}
		if word, _, deeper := strings.Cut(rest, " "); deeper {
			path := leaf.path[:len(prefix)+len(word)]
			leaf = node{path: path, summary: t.env.Catalog.Group(path)}
		}
		if i, known := slices.BinarySearchFunc(nodes, leaf.path, func(n node, path string) int { return cmp.Compare(n.path, path) }); !known {
			nodes = slices.Insert(nodes, i, leaf)
		}
	}
	return nodes
}

// resolve follows the command's words, and returns the other arguments. Flags may come
// before or between the words, and `help WORDS` means `WORDS --help`.
func (t tree) resolve(args []string) (at node, rest []string, err error) {
	if len(args) == 1 && args[0] == "--version" {
		args = []string{"version"}
	}
	for len(args) > 0 && at.isGroup() {
		word := args[0]
		args = args[1:]
		children := t.children(at.path)
		switch i := slices.IndexFunc(children, func(n node) bool { return n.name() == word }); {
		case i >= 0:
			at = children[i]
		case word == "help":
			rest = append(rest, "--help")
		case !strings.HasPrefix(word, "-"):
			return at, nil, t.unknown(at.path, word, children)
		case slices.Contains(leadingFlags, word) && len(args) > 0:
			rest, args = append(rest, word, args[0]), args[1:]
		default:
			rest = append(rest, word)
		}
	}
	return at, append(rest, args...), nil
}

// leadingFlags take a value, and may stand before the command has been named.
var leadingFlags = []string{"--format", "--instance", "--repo", "--correlation-id", "--idempotency-key", "--timeout"}

// habits maps words from other tools to ours.
var habits = map[string]string{"ls": "list", "show": "view", "get": "view", "new": "create", "add": "create", "rm": "delete", "pull": "pr", "pulls": "pr"}

func (t tree) unknown(group, word string, children []node) error {
	var names []string
	for _, child := range children {
		names = append(names, child.name())
	}
	meant := cmp.Or(habits[word], word)
	if len(suggest.Near(meant, names)) == 0 {
		// The word may belong elsewhere, as in `mosaic issue list`.
		for leaf := range t.eachLeaf {
			words := strings.Fields(leaf.path)
			if i := slices.Index(words[:len(words)-1], strings.TrimSuffix(meant, "s")); i >= 0 {
				meant = strings.Join(words[:i+1], " ")
				names = []string{meant}
				break
			}
		}
	}
	return usageError("`%s` has no command %.40q; %s", strings.TrimSpace("mosaic "+group), word, suggest.Hint(meant, names))
}

func wantsHelp(args []string) bool {
	return slices.Contains(args, "--help") || slices.Contains(args, "-h")
}

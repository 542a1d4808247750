package rails

import (
	"cmp"
	"io/fs"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/capability/textfile"
)

// manager is how a Node package manager runs a script, starts a package's program, installs and adds.
type manager struct{ lock, run, exec, setup, add string }

// localBin starts a project's own program. npx would fetch one that is missing.
const localBin = "node_modules/.bin/"

var managers = []manager{
	{"yarn.lock", "yarn run ", "yarn run ", "yarn install --frozen-lockfile", "yarn add --dev"},
	{"pnpm-lock.yaml", "pnpm run ", localBin, "pnpm install --frozen-lockfile", "pnpm add --save-dev"},
	{"bun.lock*", "bun run ", localBin, "bun install --frozen-lockfile", "bun add --dev"},
	{"package-lock.json", "npm run --silent ", localBin, "npm ci", "npm install --save-dev"},
	{"package.json", "npm run --silent ", localBin, "npm install", "npm install --save-dev"},
}

// jsconfig makes TypeScript check plain JavaScript, as far as that needs no annotations.
const jsconfig = `{
  "compilerOptions": {
    "checkJs": true,
    "strict": false,
    "module": "nodenext",
    "maxNodeModuleJsDepth": 0,
    "skipLibCheck": true,
    "types": ["node"]
  },
  "exclude": ["node_modules", "dist", "build", "coverage"]
}
`

// nodePackage is a folder with a package.json.
type nodePackage struct {
	folder  `json:"-"`
	manager `json:"-"`
	// missing collects the packages that a chosen tool needs, and that are not declared.
	missing []string

	Scripts         map[string]string `json:"scripts"`
	Dependencies    map[string]string `json:"dependencies"`
	DevDependencies map[string]string `json:"devDependencies"`
}

// nodeRecipe prefers the project's own scripts, then the tools that it has settings for, then ones that need none.
func nodeRecipe(f folder) recipe {
	p := readPackage(f)
	r := recipe{
		format: p.script(p.format, "format:check", "check:format", "fmt:check", "prettier:check"),
		lint:   p.script(p.lint, "lint:check", "lint"),
		types:  p.script(p.types, "typecheck", "type-check", "check-types", "check:types"),
		test:   "CI=true " + p.script(func() string { return "node --test" }, "test"), // CI turns watching off
		setup:  p.setup,
	}
	if r.install = installing(p.add, p.missing); strings.Contains(r.types, "jsconfig.json") {
		r.files = map[string]string{"jsconfig.json": jsconfig}
	}
	return r
}

func readPackage(f folder) *nodePackage {
	p := &nodePackage{folder: f}
	data, _ := fs.ReadFile(f, "package.json")
	data, _ = textfile.Decode(data)
	_ = json.Unmarshal(data, p) // a broken one has no scripts, and its own tools will say what is wrong
	for _, p.manager = range managers {
		if f.has(p.lock) {
			break
		}
	}
	return p
}

// script runs the first of the named scripts that judges without rewriting, or else what fallback returns.
func (p *nodePackage) script(fallback func() string, names ...string) string {
	for _, name := range names {
		text := p.Scripts[name]
		if text != "" && !strings.Contains(text, "--fix") && !strings.Contains(text, "--write") && !strings.Contains(text, "no test specified") {
			return p.run + name
		}
	}
	return fallback()
}

func (p *nodePackage) tool(command string, packages ...string) string {
	for _, name := range packages {
		if cmp.Or(p.Dependencies[name], p.DevDependencies[name]) == "" {
			p.missing = append(p.missing, name)
		}
	}
	return p.exec + command
}

func (p *nodePackage) format() string {
	if p.has("biome.json*") {
		return p.tool("biome format .", "@biomejs/biome")
	}
	return p.tool("prettier --check .", "prettier")
}

func (p *nodePackage) lint() string {
	switch {
	case p.has("eslint.config.*", ".eslintrc*"):
		return p.tool("eslint .", "eslint")
	case p.has("biome.json*"):
		return p.tool("biome lint .", "@biomejs/biome")
	}
	return p.tool("oxlint --deny-warnings --ignore-pattern node_modules", "oxlint")
}

func (p *nodePackage) types() string {
	if p.has("tsconfig.json") {
		return p.tool("tsc --noEmit", "typescript")
	}
	return p.tool("tsc --noEmit -p jsconfig.json", "typescript", "@types/node")
}

package rails

import (
	"slices"
	"strings"
)

func goRecipe(f folder) recipe {
	r := recipe{
		// gofmt -l exits with 0 when it lists files. Its errors are lines too, and must not end the pipeline, which ! would turn into a pass.
		format: "! { gofmt -l . 2>&1 || true; } | grep -Ev '(^|/)(vendor|testdata|node_modules)/'",
		lint:   "go vet ./...",
		types:  "go build -o /dev/null ./...",
		test:   "go test ./...",
	}
	if f.has(".golangci.*") {
		r.lint = "golangci-lint run"
	}
	return r
}

// pythonRecipe keeps to the tools that the project has settings for, and looks for them in its virtual environment first.
func pythonRecipe(f folder) recipe {
	venv, install := ".venv", "pip install"
	if f.has("venv") && !f.has(".venv") {
		venv = "venv"
	}
	prefix := "PATH=" + venv + "/bin:$PATH "
	var r recipe
	switch {
	case f.has("uv.lock"):
		install, r.setup = "uv add --dev", "uv sync --locked"
	case f.has("poetry.lock"):
		prefix, install, r.setup = "poetry run ", "poetry add --group dev", "poetry install"
	}
	r.format, r.lint, r.types = "ruff format --check .", "ruff check .", "mypy --ignore-missing-imports --exclude '^(venv|build)/' ."
	if f.mentions("pyproject.toml", "[tool.black") {
		r.format = "black --check ."
	}
	if f.has(".flake8") || f.mentions("setup.cfg", "[flake8]") {
		r.lint = "flake8 --extend-exclude " + venv
	}
	if f.has("pyrightconfig.json") || f.mentions("pyproject.toml", "[tool.pyright") {
		r.types = "pyright"
	}
	r.test = "pytest"
	var missing []string
	for _, command := range []*string{&r.format, &r.lint, &r.types, &r.test} {
		tool, _, _ := strings.Cut(*command, " ")
		if !f.has(venv+"/bin/"+tool) && !f.installed(tool) && !f.mentions("poetry.lock", `name = "`+tool+`"`) {
			missing = append(missing, tool)
		}
		*command = prefix + *command
	}
	// An editable install points at one checkout, and the tests must see the one that is judged.
	r.test, r.install = "PYTHONPATH=src:. "+r.test, installing(install, missing)
	return r
}

// installing returns the command that installs tools, or "" for none.
func installing(command string, tools []string) string {
	if len(tools) == 0 {
		return ""
	}
	return command + " " + strings.Join(slices.Compact(tools), " ")
}

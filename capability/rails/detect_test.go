package rails

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/envelope"
)

func files(namesAndTexts ...string) fstest.MapFS {
	fsys := fstest.MapFS{}
	for i := 0; i < len(namesAndTexts); i += 2 {
		fsys[namesAndTexts[i]] = &fstest.MapFile{Data: []byte(namesAndTexts[i+1])}
	}
	return fsys
}

func TestDetectKeepsToTheProjectsTools(t *testing.T) {
	for _, c := range []struct {
		files fstest.MapFS
		want  []string
	}{
		{files("go.mod", "", ".golangci.yml", ""), []string{"{lint {golangci-lint run", "{test {go test"}},
		{files("package.json", `{"scripts": {"test": "echo no test specified", "lint": "eslint --fix ."}}`, ".eslintrc.json", ""),
			[]string{"node --test", ".bin/eslint .", "npm install --save-dev prettier eslint typescript @types/node"}},
		{files("package.json", "\ufeff"+`{"scripts": {"typecheck": "tsc"}, "devDependencies": {"@biomejs/biome": "2"}}`, "biome.json", "", "pnpm-lock.yaml", ""),
			[]string{"pnpm run typecheck", "biome lint", "pnpm install --frozen-lockfile", "lacks []"}},
		{files("pyproject.toml", "[tool.black]", "venv/bin/black", ""), []string{"PATH=venv/bin:$PATH black --check", "lacks [pip install ruff mypy]"}},
		{files("api/go.mod", "", "Ada's app/setup.py", "", "docs/requirements.txt", ""), []string{"8 rails", `{ada-s-app-python-lint {(cd './Ada'\''s app' && `, "{api-go-test"}},
	} {
		parts := detect(folder{c.files, func(program string) bool { return program == "pytest" }})
		file := fileFor(parts)
		is.New(t).NoErr(file.check())
		got := fmt.Sprintf("%d rails %v lacks [%s]", len(file.Rails), file, parts[0].install)
		for _, want := range c.want {
			if !strings.Contains(got, want) {
				t.Errorf("want %q in %s", want, got)
			}
		}
	}
}

func TestLoadRefusesWhatWouldCheckNothing(t *testing.T) {
	for _, text := range []string{
		`{"schemaVersion": 1, "rails": []}`,
		`{"schemaVersion": 1, "rails": [{"name": "test", "gate": " "}]}`,
		`{"schemaVersion": 1, "rails": [{"name": "test", "command": "true"}]}`,
		`{"schemaVersion": 2, "rails": [{"name": "test", "gate": "true"}]}`,
	} {
		_, err := Load(files(Path, text))
		is.New(t).Equal(envelope.CodeOf(err), "rails.invalid")
	}
}

func TestPushedCommits(t *testing.T) {
	is := is.New(t)
	commits, err := pushedCommits("refs/heads/a 11 refs/heads/a 00\nmain@{1 day ago} 22 refs/heads/b 33\nHEAD 11 refs/heads/c 00\n" +
		"(delete) 00 refs/heads/d 44\nrefs/tags/v1 55 refs/tags/v1 00\n")
	is.NoErr(err)
	is.Equal(commits, []string{"11", "22"})
	_, err = pushedCommits("HEAD")
	is.Equal(envelope.StatusOf(err), envelope.Invalid)
}

package coord_test

import (
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/coord"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/macp"
	"github.com/mosaicstack/mosaic/capability/textfile"
)

const goodFile = `{"title": "Ship", "runtime": "Claude", "max_attempts": 2, "quality_gates": ["make lint"], "tasks": [
	{"id": "a", "title": "A", "command": "make", "quality_gates": ["make test"]},
	{"id": "b", "title": "B", "depends_on": ["a", "a"], "max_attempts": 5}]}`

func planOf(data []byte) ([]macp.Task, error) {
	var file coord.MissionFile
	if err := textfile.JSON(data, &file); err != nil {
		return nil, envelope.Invalid.New("input.invalid", "%w", err)
	}
	return file.Plan()
}

func TestAMissionsDefaultsReachItsTasks(t *testing.T) {
	is := is.New(t)
	tasks, err := planOf([]byte("\ufeff" + strings.ReplaceAll(goodFile, "\n", "\r\n")))
	is.NoErr(err)
	a, b := tasks[0], tasks[1]
	is.Equal([]string{a.Runtime, b.Runtime, a.QualityGates[1].Command}, []string{"command", "claude", "make lint"})
	is.Equal([]int{a.MaxAttempts, b.MaxAttempts, len(b.DependsOn), len(b.QualityGates)}, []int{2, 5, 1, 1})
}

func TestABadMissionIsRefusedByName(t *testing.T) {
	for tasks, want := range map[string]string{
		``: "tasks must hold 1 to",
		`{"id": "a", "title": "A", "depends_on": ["b"]}, {"id": "b", "title": "B", "depends_on": ["a"]}`: "a -> b -> a",
		`{"id": "a", "title": "A", "depends_on": ["ghost"]}`:                                             `a depends on "ghost"`,
		`{"id": "a", "title": "A", "depends_on": ["a"]}`:                                                 `("a"): depends_on`,
		`{"id": "a", "title": "A"}, {"id": "a", "title": "B"}`:                                           `tasks[1] ("a"): id`,
		`{"id": "a", "title": "A", "runtime": "vim"}`:                                                    "runtime must be",
		`{"id": "a", "title": "A", "runtime": "pi", "command": "ls"}`:                                    "command goes with",
		`{"id": "a", "title": "A", "status": "completed"}`:                                               "status must be pending",
		`{"id": "a", "title": "A", "gates": []}`:                                                         "unknown key",
	} {
		_, err := planOf([]byte(`{"title": "T", "tasks": [` + tasks + `]}`))
		if envelope.StatusOf(err) != envelope.Invalid || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: want %q, got %v", tasks, want, err)
		}
	}
}

func FuzzMissionFile(f *testing.F) {
	f.Add([]byte(goodFile))
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, err := planOf(data); err != nil && envelope.StatusOf(err) != envelope.Invalid {
			t.Fatal(err)
		}
	})
}

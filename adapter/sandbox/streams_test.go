package sandbox

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/matryer/is"
)

func TestRedirectedFilesCannotBeReopened(t *testing.T) {
	is, dir := is.New(t), t.TempDir()
	open := func(name string, flag int) *os.File {
		is.NoErr(os.WriteFile(filepath.Join(dir, name), []byte(name+"\n"), 0o600))
		file, err := os.OpenFile(filepath.Join(dir, name), flag, 0)
		is.NoErr(err)
		t.Cleanup(func() { _ = file.Close() })
		return file
	}
	cmd := exec.Command("sh", "-c", "cat; echo changed > /dev/stdin; echo 1 > /dev/stdout; echo 2 > /dev/stderr; echo 3")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = open("prompt", os.O_RDONLY), open("log", os.O_WRONLY|os.O_APPEND), open("log", os.O_WRONLY|os.O_APPEND)
	release, err := pipeFiles(cmd)
	is.NoErr(err)
	defer release()
	is.Equal(cmd.Stdout, cmd.Stderr) // one pipe keeps their order
	is.NoErr(cmd.Run())
	for name, want := range map[string]string{"prompt": "prompt\n", "log": "log\nprompt\n1\n2\n3\n"} {
		text, err := os.ReadFile(filepath.Join(dir, name))
		is.NoErr(err)
		is.Equal(string(text), want)
	}
}

package sandbox

import (
	"io"
	"io/fs"
	"os"
	"os/exec"
)

// hostFile describes stream if it is an open file other than a terminal, a pipe or the
// null device, and is nil otherwise.
func hostFile[Stream any](stream Stream) fs.FileInfo {
	file, ok := any(stream).(*os.File)
	if !ok || terminalOf(file) != nil {
		return nil
	}
	info, err := file.Stat()
	if err != nil || info.Mode()&fs.ModeNamedPipe != 0 {
		return nil
	}
	if null, err := os.Stat(os.DevNull); err == nil && os.SameFile(info, null) {
		return nil
	}
	return info
}

// pipeFiles gives cmd a pipe in place of each stream that is a host file. A program that
// held the file could open it anew through /proc, with all of the operator's rights.
// Call release when cmd has ended.
func pipeFiles(cmd *exec.Cmd) (release func(), err error) {
	// exec makes a pipe for a writer that is not a file, and one for both if they are equal.
	type piped struct{ io.Writer }
	stdout, stderr := hostFile(cmd.Stdout), hostFile(cmd.Stderr)
	if stdout != nil {
		cmd.Stdout = piped{cmd.Stdout}
	}
	if os.SameFile(stdout, stderr) {
		cmd.Stderr = cmd.Stdout
	} else if stderr != nil {
		cmd.Stderr = piped{cmd.Stderr}
	}
	if hostFile(cmd.Stdin) == nil {
		return func() {}, nil
	}
	// Left to exec, the run would last until the input ends, which a socket need not do.
	theirs, ours, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	go func(input io.Reader) {
		_, _ = io.Copy(ours, input)
		_ = ours.Close()
	}(cmd.Stdin)
	cmd.Stdin = theirs
	return func() { _ = theirs.Close() }, nil
}

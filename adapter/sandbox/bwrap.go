package sandbox

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/mosaicstack/mosaic/adapter/sandbox/pid1"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/seat"
)

// Process is what a command in a seat is connected to.
type Process struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Signals are passed on to the command.
	Signals <-chan os.Signal
	// Entered, if set, is called once the command runs.
	Entered func()
}

func noIsolation(format string, args ...any) error {
	return envelope.Unavailable.New("seat.no_isolation", "nothing was run, because a sandbox cannot be made: %s; a seat needs Linux, bubblewrap 0.8 or later, and unprivileged user namespaces",
		fmt.Sprintf(format, args...))
}

// Run runs the plan's command under bubblewrap, and returns its exit code: 128 plus the
// number if a signal ended it. With an error, the command did not run.
func (s Sandbox) Run(plan seat.Plan, p Process) (int, error) {
	l, err := s.layout(plan)
	if err != nil {
		return 0, err
	}
	b := &bwrap{Cmd: exec.Command("bwrap")}
	defer b.closeFiles()
	control, err := b.prepare(l)
	if err != nil {
		return 0, noIsolation("%v", err)
	}
	defer control.Close()
	b.Stdin, b.Stdout, b.Stderr = p.Stdin, p.Stdout, p.Stderr
	release, err := pipeFiles(b.Cmd)
	if err != nil {
		return 0, noIsolation("%v", err)
	}
	defer release()
	restore, err := lendTerminal(b.Cmd)
	if err != nil {
		return 0, noIsolation("no terminal is free: %v", err)
	}
	defer restore()
	// The sandbox dies with the thread that starts it, and that thread is not reused.
	done := make(chan error)
	go func() {
		runtime.LockOSThread()
		done <- b.supervise(control, p)
	}()
	if err := <-done; err != nil {
		return 0, err
	}
	if b.lost != nil {
		_, _ = fmt.Fprintf(p.Stderr, "mosaic: the command ran, but some of its output is lost: %v\n", b.lost)
		return 1, nil
	}
	return pid1.ExitCode(b.ProcessState.Sys().(syscall.WaitStatus)), nil
}

// bwrap is one run of bubblewrap.
type bwrap struct {
	*exec.Cmd
	err error
	// lost is why the output of a command that succeeded could not be passed on.
	lost error
}

func (b *bwrap) add(args ...string) { b.Args = append(b.Args, args...) }

// pass hands a file on, and returns its descriptor there.
func (b *bwrap) pass(file *os.File) string {
	b.ExtraFiles = append(b.ExtraFiles, file)
	return strconv.Itoa(2 + len(b.ExtraFiles))
}

func (b *bwrap) text(content string) string {
	file, err := memoryFile(content)
	b.err = cmp.Or(b.err, err)
	return b.pass(file)
}

func (b *bwrap) closeFiles() {
	for _, file := range b.ExtraFiles {
		_ = file.Close()
	}
}

// prepare renders l. It returns our end of a line to the first process inside, which
// says in one byte whether the command started, and takes each byte from us as a signal.
func (b *bwrap) prepare(l layout) (*os.File, error) {
	control, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	b.Env, b.SysProcAttr = []string{}, &syscall.SysProcAttr{Setsid: true}
	b.add("--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL", "--die-with-parent", "--as-pid-1",
		"--uid", uid, "--gid", uid, "--hostname", l.name, "--proc", "/proc", "--dev", "/dev", "--setenv", pid1.ControlVariable, b.pass(theirs))
	for _, dir := range l.scratch {
		b.add("--size", strconv.FormatInt(l.size, 10), "--tmpfs", dir)
	}
	for _, path := range slices.Sorted(maps.Keys(l.files)) {
		b.add("--perms", "0444", "--file", b.text(l.files[path]), path)
	}
	b.add("--ro-bind-data", b.text(l.registry), registryPath)
	for _, m := range l.mounts {
		b.add(map[bool]string{true: "--bind", false: "--ro-bind"}[m.writable], m.from, m.to)
	}
	for _, path := range slices.Sorted(maps.Keys(l.links)) {
		b.add("--symlink", l.links[path], path)
	}
	// Variables go by a file: they stay out of the process list, and cannot steer bubblewrap itself.
	var env bytes.Buffer
	for _, variable := range l.env {
		name, value, _ := strings.Cut(variable, "=")
		if strings.Contains(variable, "\x00") {
			b.err = fmt.Errorf("the variable %q holds a NUL", name)
		}
		env.WriteString("--setenv\x00" + name + "\x00" + value + "\x00")
	}
	b.add("--args", b.text(env.String()), "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", l.dir, "--")
	if b.add(l.command...); b.err != nil {
		_ = control.Close()
	}
	return control, b.err
}

func (b *bwrap) supervise(control *os.File, p Process) error {
	err := shedInheritance()
	if err == nil {
		err = b.Start()
	}
	if err != nil {
		return noIsolation("%v", err)
	}
	b.closeFiles()
	word := make([]byte, 1)
	if _, err := control.Read(word); err != nil {
		return noIsolation("bubblewrap gave up (%v)", b.Wait())
	}
	if word[0] == pid1.Started && p.Entered != nil {
		p.Entered()
	}
	ended := make(chan struct{})
	defer close(ended)
	go func() {
		for {
			select {
			case signal := <-p.Signals:
				_, _ = control.Write([]byte{byte(signal.(syscall.Signal))})
			case <-ended:
				return
			}
		}
	}()
	if err := b.Wait(); b.ProcessState.Success() { // otherwise the exit code tells
		b.lost = err
	}
	return nil
}

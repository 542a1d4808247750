package cli

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sys/unix"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/textfile"
)

// collect puts what was typed into req, and reads the private input.
func (f *form) collect(ctx context.Context, env Env, req *envelope.Request) (envelope.Input, error) {
	input, err := f.ask(env)
	if err != nil {
		return nil, err
	}
	var problems []error
	for _, e := range f.own {
		problems = append(problems, f.put(e, req, input))
	}
	if err := envelope.Join(problems...); err != nil {
		return nil, err
	}
	stdinUsed := false
	for _, e := range f.own {
		if e.Role != capability.Input || len(e.words) == 0 {
			continue
		}
		if slices.Contains(e.words, "-") {
			if stdinUsed {
				return nil, usageError("only one flag can read standard input; give %s a file", e.label()).At(e.Name)
			}
			stdinUsed = true
		}
		if input[e.Name], err = e.load(ctx, env); err != nil {
			return nil, err
		}
	}
	return input, nil
}

func (f *form) put(e *entry, req *envelope.Request, input envelope.Input) error {
	if e.Role == capability.Input && len(e.words) == 0 && e.Default != "" && input[e.Name] == nil {
		e.words = []string{e.Default}
	}
	switch given := len(e.words) > 0 || input[e.Name] != nil; {
	case !given && e.Required && !e.Inferred && e.Default == "":
		return usageError("%s is missing; the usage is: %s", e.label(), f.usage()).At(e.Name)
	case !given, e.Role == capability.Input:
		return nil
	case slices.Contains(e.words, "") && !e.Optional:
		return emptyError(e.label(), e.Name)
	}
	value, err := e.Parse(e.words...)
	e.Put(req, value)
	return err
}

// unread tells of text that was piped to a command whose --input was left out. It is not
// refused, since in a shell's loop that text is the loop's own.
func (f *form) unread(stdin io.Reader) []envelope.Diagnostic {
	i := slices.IndexFunc(f.own, func(e *entry) bool { return e.Flag == "input" && e.Kind != capability.Files && len(e.words) == 0 })
	if i < 0 || slices.ContainsFunc(f.own, func(e *entry) bool { return slices.Contains(e.words, "-") }) || !hasText(stdin) {
		return nil
	}
	return []envelope.Diagnostic{{Code: "input.unread", Message: "standard input was not read; to send it, pass " + f.own[i].label() + " -"}}
}

// hasText reports whether stdin is a file or a pipe with something to read. It does not wait.
func hasText(stdin io.Reader) bool {
	file, ok := stdin.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	if err != nil || info.Mode().Type() != fs.ModeNamedPipe {
		return err == nil && info.Mode().IsRegular() && info.Size() > 0
	}
	pipe := []unix.PollFd{{Fd: int32(file.Fd()), Events: unix.POLLIN}}
	_, _ = unix.Poll(pipe, 0)
	return pipe[0].Revents&unix.POLLIN != 0
}

// load reads an input field from its files, and returns it as JSON.
func (e *entry) load(ctx context.Context, env Env) (jsontext.Value, error) {
	if e.Kind == capability.Files {
		return e.loadFiles(ctx, env)
	}
	// UTF-16 may take twice the bytes; the engine checks the exact size.
	data, err := e.read(ctx, env, e.words[0], 2*e.Kind.Limit()+2)
	if err != nil {
		return nil, err
	}
	if e.Kind == capability.Document {
		err = textfile.JSON(data, reflect.New(e.Field.Type).Interface()) // to give a problem's line and column
	}
	if err == nil {
		data, err = textfile.Decode(data)
	}
	if err != nil {
		return nil, envelope.Invalid.New("input.invalid", "the file for %s: %w", e.label(), err).At(e.Name)
	}
	if e.Kind == capability.Document {
		return data, nil
	}
	if e.Kind == capability.Secret && e.Default == "" && len(bytes.TrimSpace(data)) == 0 { // as from a command that failed in a pipe
		return nil, envelope.Invalid.New("input.invalid", "what %s gave is empty; check the file or the command that it comes from", e.label()).At(e.Name)
	}
	return jsontext.AppendQuote(nil, data)
}

func (e *entry) loadFiles(ctx context.Context, env Env) (jsontext.Value, error) {
	var files []capability.File
	left := e.Kind.Limit()
	for _, path := range e.words {
		if path == "-" {
			return nil, usageError("%s needs a file with a name, not standard input", e.label()).At(e.Name)
		}
		content, err := e.read(ctx, env, path, left)
		if err != nil {
			return nil, err
		}
		files, left = append(files, capability.File{Name: filepath.Base(path), Content: content}), left-len(content)
	}
	raw, err := json.Marshal(files)
	if err != nil {
		return nil, e.Invalid("has a file whose name is not valid UTF-8; rename it")
	}
	return raw, nil
}

// read returns a file, or standard input for "-". A pipe may never end, so it gives up
// when ctx does.
func (e *entry) read(ctx context.Context, env Env, path string, limit int) ([]byte, error) {
	var data []byte
	done := make(chan error, 1)
	go func() {
		var err error
		data, err = readFile(env.Stdin, path, limit)
		done <- err
	}()
	select {
	case <-ctx.Done():
		return nil, envelope.Unavailable.New("call.cancelled", "interrupted while reading %s; nothing was sent", e.label()).Retry()
	case err := <-done:
		if errors.Is(err, textfile.ErrTooLarge) {
			return nil, e.TooLarge()
		}
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathErr.Err // the "path" may be the text itself, typed by mistake
		}
		if err != nil {
			return nil, envelope.Invalid.New("input.unreadable", "cannot read the file for %s: %w; give a path, or - for standard input", e.label(), err).At(e.Name)
		}
		return data, nil
	}
}

func readFile(stdin io.Reader, path string, limit int) ([]byte, error) {
	if path == "-" {
		return textfile.ReadAll(stdin, int64(limit))
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return textfile.ReadAll(file, int64(limit))
}

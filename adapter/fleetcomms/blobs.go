package fleetcomms

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
)

// blobs passes the content of each object to each, in order, from one git process. Of an
// object past maxFile, it passes only enough to show that.
func (r repo) blobs(ctx context.Context, objects []string, each func(i int, content []byte)) error {
	if len(objects) == 0 {
		return nil
	}
	cmd := r.command(ctx, "cat-file", "--batch", "--buffer")
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr = strings.NewReader(strings.Join(objects, "\n")+"\n"), &stderr
	pipe, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return failure(ctx, "cat-file", err, "")
	}
	out := bufio.NewReader(pipe)
	for i := 0; i < len(objects) && err == nil; i++ {
		var content []byte
		if content, err = readBlob(out); err == nil {
			each(i, content)
		}
	}
	err = errors.Join(err, pipe.Close(), cmd.Wait())
	return failure(ctx, "cat-file", err, stderr.String())
}

func readBlob(out *bufio.Reader) ([]byte, error) {
	var object string
	var size uint
	if _, err := fmt.Fscanf(out, "%s blob %d\n", &object, &size); err != nil {
		return nil, err
	}
	content := make([]byte, min(size, maxFile+1))
	if _, err := io.ReadFull(out, content); err != nil {
		return nil, err
	}
	_, err := out.Discard(int(size) - len(content) + len("\n"))
	return content, err
}

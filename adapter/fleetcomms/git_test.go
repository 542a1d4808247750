package fleetcomms

import (
	"bufio"
	"bytes"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/mailbox"
	"github.com/mosaicstack/mosaic/capability/comms"
)

// Whatever git lets a branch and another file be called, the mail beside it arrives, and is not read twice.
func FuzzMailArrivesFromAnyBranch(f *testing.F) {
	f.Add("main", "notes.md", "Hello")
	f.Add("mail\u00a0for\u2003usc", "a\n:100644 100644 b c M", "x\n0000 blob 1\ny")
	f.Add("caf\xe9", "\"\\\t\xff", "\n\ntext\n\n")
	f.Fuzz(func(t *testing.T, branch, other, body string) {
		if !utf8.ValidString(body) || strings.TrimSpace(body) == "" || strings.Contains(branch, "\n") || strings.Contains(other, "\x00") {
			return
		}
		is, ctx, environ := is.New(t), t.Context(), []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
		shared, ref := repo{t.TempDir(), environ}, "refs/heads/"+branch
		is.NoErr(shared.reset(ctx))
		var octal strings.Builder
		for _, b := range []byte(other) {
			fmt.Fprintf(&octal, `\%03o`, b)
		}
		text := encode(comms.Message{Header: comms.Header{ID: sample.id, From: sample.from, To: sample.to, SentAt: sample.sentAt}, Body: body}, sample)
		stream := fmt.Sprintf("commit refs/mail\ncommitter a <a@b.invalid> 0 +0000\ndata 0\nM 100644 inline \"sites/usc/0%s.txt\"\ndata 0\nM 100644 inline sites/%s\ndata %d\n%s\n",
			&octal, sample, len(text), text)
		if _, err := shared.git(ctx, stream, "fast-import", "--quiet"); err != nil {
			t.Skip("git takes no such file")
		}
		if _, err := shared.git(ctx, "", "update-ref", ref, "refs/mail"); err != nil {
			t.Skip("git takes no such branch")
		}
		transport := Transport{Store: mailbox.Store{Dir: t.TempDir()}, URL: shared.dir, Site: "usc", Environ: environ}
		is.NoErr(transport.Refresh(ctx))
		got, _, err := transport.Message(ctx, sample.id)
		is.NoErr(err)
		is.Equal(got.Body, body)

		var seen tips
		r := reader{repo: transport.repo("in.git"), remote: transport.remote()}
		is.NoErr(mailbox.Load(r.statePath(), &seen))
		now, err := r.remoteTips(ctx)
		is.NoErr(err)
		is.True(len(now) == 1 && maps.Equal(seen, now))
	})
}

// Objects come back as git frames them, and output that is cut anywhere is an error.
func FuzzReadBlob(f *testing.F) {
	f.Add([]byte("\n"), []byte("4b82 blob 1\nx\n"), uint(3), false)
	f.Add([]byte(nil), []byte(" \r\n"), uint(0), true)
	f.Add([]byte("4b82 blob -1\n"), []byte("4b82 missing\n"), uint(1), false)
	f.Fuzz(func(t *testing.T, first, second []byte, cut uint, tooLarge bool) {
		is := is.New(t)
		if content, err := readBlob(bufio.NewReader(bytes.NewReader(first))); err == nil {
			is.True(bytes.Contains(first, content))
		}
		if tooLarge {
			first = slices.Concat(first, make([]byte, maxFile))
		}
		frame := func(content []byte) []byte {
			return fmt.Appendf(nil, "%s blob %d\n%s\n", emptyTree, len(content), content)
		}
		out := bufio.NewReader(bytes.NewReader(append(frame(first), frame(second)...)))
		for _, want := range [][]byte{first, second} {
			got, err := readBlob(out)
			is.NoErr(err)
			is.True(bytes.Equal(got, want[:min(len(want), maxFile+1)]))
		}
		whole := frame(second)
		_, err := readBlob(bufio.NewReader(bytes.NewReader(whole[:cut%uint(len(whole))])))
		is.True(err != nil)
	})
}

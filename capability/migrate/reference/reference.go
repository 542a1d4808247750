// Package reference finds the places where a text names the legacy tree,
// ~/.config/mosaic/tools, however the home and the slashes are spelled.
package reference

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Reference is one mention of the tree.
type Reference struct {
	// Line counts from 1.
	Line int
	// Script is the path below the tree, or "" for the tree itself.
	Script string
}

// Detector reports each reference in r. It holds no more of r than fits in buffer,
// which must have MinBuffer bytes or more.
type Detector func(r io.Reader, buffer []byte, found func(Reference)) error

const (
	// anchor is the one word that every spelling has.
	anchor = "tools"
	// reach is how far a reference may extend on either side of the anchor.
	reach = 512
	// MinBuffer is the smallest buffer that a Detector accepts.
	MinBuffer = 4 * reach
)

// Detect is the Detector. It reads any bytes; a byte-order mark selects UTF-16.
func Detect(r io.Reader, buffer []byte, found func(Reference)) error {
	n, last, err := fill(r, buffer)
	if head := buffer[:n]; err == nil && (bytes.HasPrefix(head, []byte("\xff\xfe")) || bytes.HasPrefix(head, []byte("\xfe\xff"))) {
		r = transform.NewReader(io.MultiReader(bytes.NewReader(bytes.Clone(head)), r), unicode.BOMOverride(transform.Nop))
		n, last, err = fill(r, buffer)
	}
	w := window{line: 1}
	for err == nil {
		if w.text = buffer[:n]; last {
			w.search(n, found)
			return nil
		}
		// An anchor near the end waits for the next round, with what stands before it.
		w.search(n-reach, found)
		w.count(n - reach)
		kept := copy(buffer, buffer[n-2*reach:n])
		w.next, w.counted = reach, reach
		n, last, err = fill(r, buffer[kept:])
		n += kept
	}
	return err
}

func fill(r io.Reader, buffer []byte) (n int, last bool, err error) {
	for n < len(buffer) && err == nil {
		var more int
		more, err = r.Read(buffer[n:])
		n += more
	}
	if errors.Is(err, io.EOF) {
		return n, true, nil
	}
	return n, false, err
}

// window is the part of a text that is in memory.
type window struct {
	text []byte
	// next is where the search goes on, and line is the number of the line at counted.
	next, counted, line int
}

// search reports the references whose anchor starts before end.
func (w *window) search(end int, found func(Reference)) {
	for {
		i := bytes.Index(w.text[w.next:], []byte(anchor))
		if i < 0 || w.next+i >= end {
			return
		}
		at := w.next + i
		w.next = at + len(anchor)
		after := w.text[w.next:min(at+reach, len(w.text))]
		if endsWord(after) && leadsToTree(w.text[max(at-reach, 0):at]) {
			w.count(at)
			found(Reference{w.line, scriptIn(after)})
		}
	}
}

func (w *window) count(to int) {
	w.line += bytes.Count(w.text[w.counted:to], []byte("\n"))
	w.counted = to
}

// In returns the references in a short text.
func In(text string) (all []Reference) {
	_ = Detect(strings.NewReader(text), make([]byte, MinBuffer), func(r Reference) { all = append(all, r) }) // a string can always be read
	return all
}

// Spellings returns the usual ways to write the tree, for a user with the given home.
func Spellings(home string) []string {
	const tail = "/.config/mosaic/tools"
	return []string{
		"~" + tail, "$HOME" + tail, "${HOME}" + tail, "%h" + tail, home + tail,
		"$MOSAIC_HOME/tools", "${MOSAIC_HOME}/tools", strings.ReplaceAll(home+tail, "/", `\/`),
	}
}

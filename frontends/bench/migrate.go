package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/mosaicstack/mosaic/capability/migrate/reference"
)

// migrateSuite times a census and a verification, with the files in the page cache.
func migrateSuite(b *bench) {
	s := b.newShell()
	many, few, small, large := b.TempDir(), b.TempDir(), b.TempDir(), b.TempDir()
	b.writeScripts(many, 100_000)
	b.writeScripts(few, 500)
	timeCensus(s, many)

	b.Must(os.WriteFile(small+"/log", scriptText(1<<20), 0o600))
	b.Must(os.WriteFile(large+"/log", scriptText(512<<20), 0o600))
	peak := func(root string) figure { return s.peakMemory("mosaic migrate census run --root " + root) }
	report("peak memory of a census of one 512 MiB file", peak(large), "of one 1 MiB file", peak(small), atMost(1.2))

	for _, tree := range []struct{ name, dir string }{{"100,000 files", many}, {"500 files", few}, {"one 512 MiB file", large}} {
		s.job("mosaic integrity pin %s --pins pins.json --force", tree.dir)()
		t := medians(5, s.job("mosaic integrity verify %s --pins pins.json", tree.dir), s.job("find %s -type f -exec sha256sum {} +", tree.dir))
		report("verify "+tree.name, ms(t[0]), "sha256sum", ms(t[1]), atMost(1))
	}
}

// timeCensus holds the census to whichever of its two bounds is the larger.
func timeCensus(s shell, root string) {
	var patterns []string
	for _, spelling := range reference.Spellings(s.home) {
		patterns = append(patterns, "-e", spelling)
	}
	var ours, theirs []byte
	t := medians(7,
		func() { ours = s.run("mosaic", "migrate", "census", "run", "--root", root, "--format", "json") },
		func() { theirs = s.run("grep", append(patterns, "-rnF", root)...) },
		func() { s.run("rg", append(patterns, "-nF", "-uuu", root)...) })
	if found, want := bytes.Count(ours, []byte(`"line":`)), bytes.Count(theirs, []byte("\n")); found != want {
		s.Fatalf("the census found %d references, and grep %d", found, want)
	}
	ofGrep, ofRipgrep := atMost(0.5), target{}
	if t[1] < 3*t[2] {
		ofGrep, ofRipgrep = target{}, atMost(1.5)
	}
	report("a census of 100,000 files", ms(t[0]), "grep -r", ms(t[1]), ofGrep)
	report("a census of 100,000 files", ms(t[0]), "ripgrep", ms(t[2]), ofRipgrep)
}

// writeScripts writes files of up to 8 KiB, twenty to a folder. One in 200 is a caller.
func (b *bench) writeScripts(root string, count int) {
	random, text, spellings := rand.New(rand.NewPCG(1, 1)), scriptText(8<<10), reference.Spellings("/home/ops")
	for i := range count {
		path := filepath.Join(root, fmt.Sprint(i/1000), fmt.Sprint(i/20), fmt.Sprint(i, ".sh"))
		content := text[:random.IntN(len(text))]
		if i%200 == 0 {
			content = fmt.Appendf(bytes.Clone(content), "\n%s/git/issue-list.sh\n", spellings[i/200%4])
		}
		b.Must(os.MkdirAll(filepath.Dir(path), 0o700))
		b.Must(os.WriteFile(path, content, 0o600))
	}
}

// scriptText returns shell that nearly refers to the tree, so that no searcher can skip it.
func scriptText(size int) []byte {
	lines := strings.Repeat("for host in $(cat \"$HOME/.config/hosts\"); do ssh \"$host\" systemctl status mosaic; done\n", 10) + "./tools/build.sh --out dist\n"
	return bytes.Repeat([]byte(lines), size/len(lines)+1)[:size]
}

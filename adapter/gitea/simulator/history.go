package simulator

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

const defaultBranch = "main"

// commit holds every file whole.
type commit struct {
	sha, message string
	time         time.Time
	parents      []*commit
	files        map[string]string
	statuses     []*status
}

func objectID(parts ...any) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, parts...)))[:40]
}

func (r *repository) commit(message string, files map[string]string, parents ...*commit) *commit {
	c := &commit{sha: objectID(r.name, len(r.commits)), message: message, time: now(), parents: parents, files: files}
	r.commits = append(r.commits, c)
	return c
}

// resolve returns the commit that a branch, a tag or the start of a SHA names, or nil.
func (r *repository) resolve(ref string) *commit {
	if b := r.branch(ref); b != nil {
		return b.tip
	}
	if tagged := r.tags[ref]; tagged != nil {
		return tagged
	}
	return find(r.commits, func(c *commit) bool { return len(ref) >= 7 && strings.HasPrefix(c.sha, ref) })
}

func (c *commit) descends(ancestor *commit) bool {
	return c == ancestor || slices.ContainsFunc(c.parents, func(p *commit) bool { return p.descends(ancestor) })
}

func (r *repository) mergeBase(a, b *commit) *commit {
	return find(reversed(r.commits), func(c *commit) bool { return a.descends(c) && b.descends(c) })
}

// changed returns the paths of the files that c has added or changed since an ancestor.
func (c *commit) changed(since *commit) []string {
	return filter(slices.Sorted(maps.Keys(c.files)), func(path string) bool { return c.files[path] != since.files[path] })
}

// merged returns base's files with head's changes, or nil if both changed one.
func (r *repository) merged(base, head *commit) map[string]string {
	fork, files := r.mergeBase(base, head), maps.Clone(base.files)
	for _, path := range head.changed(fork) {
		if files[path] != fork.files[path] && files[path] != head.files[path] {
			return nil
		}
		files[path] = head.files[path]
	}
	return files
}

type changedFile struct {
	Path      string `json:"filename"`
	Status    string `json:"status"`
	Additions int    `json:"additions"`
	Deletions int    `json:"deletions"`

	diff string
}

// compare describes a change as one hunk, from the first line that differs to the last.
func compare(path, before, after string) changedFile {
	const context = 3
	a, b := slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(after))
	var lead, trail int
	for lead < min(len(a), len(b)) && a[lead] == b[lead] {
		lead++
	}
	for trail < min(len(a), len(b))-lead && a[len(a)-1-trail] == b[len(b)-1-trail] {
		trail++
	}
	f := changedFile{Path: path, Status: "changed", Additions: len(b) - lead - trail, Deletions: len(a) - lead - trail}
	from, beyond, header := max(lead-context, 0), max(trail-context, 0), "--- a/"+path
	if before == "" {
		f.Status, header = "added", "new file mode 100644\n--- /dev/null"
	}
	f.diff = fmt.Sprintf("diff --git a/%s b/%[1]s\n%s\n+++ b/%[1]s\n@@ -%[3]d,%d +%d,%d @@\n",
		path, header, min(from+1, len(a)), len(a)-from-beyond, from+1, len(b)-from-beyond)
	f.diff += signed(" ", a[from:lead]) + signed("-", a[lead:len(a)-trail]) + signed("+", b[lead:len(b)-trail]) + signed(" ", a[len(a)-trail:len(a)-beyond])
	return f
}

func signed(sign string, lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return sign + strings.Join(lines, sign)
}

package git

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

// DiffInput selects a part of a pull request's diff.
type DiffInput struct {
	Repo
	Number   int      `json:"number" role:"target,positional" validate:"min=1" help:"Pull request number"`
	Paths    []string `json:"paths" flag:"path" role:"argument" validate:"max=100" help:"Only this file, folder or pattern, such as docs or '*.go'"`
	MaxBytes int      `json:"maxBytes" role:"argument" default:"262144" validate:"min=1,max=16777216" help:"Cut the diff, at the end of a line, to this size"`
}

// Canonicalize checks the paths.
func (in *DiffInput) Canonicalize() (err error) {
	for i := range in.Paths {
		err = envelope.Join(err, canonicalPath("paths", &in.Paths[i]))
	}
	return err
}

// Diff is a unified diff, or the start of one.
type Diff struct {
	Diff string `json:"diff"`
	// HeadSHA is the commit that the diff leads to.
	HeadSHA string `json:"headSha"`
	// Bytes is the size of the selected diff before any cut.
	Bytes     int  `json:"bytes"`
	Truncated bool `json:"truncated"`
}

// Text implements capability.Texter.
func (d Diff) Text() string { return d.Diff }

// PullDiff reads a pull request's diff.
var PullDiff = capability.Define(reading(capability.Spec{
	ID: "git.pr.diff", Summary: "Show a pull request's diff",
	Description: "A diff that was cut says so, in truncated and in a diagnostic.",
	Examples:    []string{"mosaic git pr diff 7", "mosaic git pr diff 7 --path cmd --path '*.md' --max-bytes 20000"},
}, "read:repository"), func(ctx context.Context, forge Forge, in DiffInput) (Diff, error) {
	text, head, err := forge.Diff(ctx, in.FullName, in.Number)
	if err == nil && len(in.Paths) > 0 {
		text, err = selectPaths(ctx, text, in.Paths)
	}
	d := Diff{Diff: text, HeadSHA: head, Bytes: len(text), Truncated: len(text) > in.MaxBytes}
	if d.Truncated {
		d.Diff = text[:strings.LastIndexByte(text[:in.MaxBytes], '\n')+1]
		capability.Current(ctx).Note("diff.truncated", "only the first %d of %d bytes are shown; narrow it with --path, or raise --max-bytes", len(d.Diff), d.Bytes)
	}
	return d, err
})

// PullFiles lists the files that a pull request touches.
var PullFiles = capability.Define(reading(capability.Spec{
	ID: "git.pr.files", Summary: "List the files that a pull request changes", Examples: []string{"mosaic git pr files 7 --all"},
}, "read:repository"), func(ctx context.Context, forge Forge, in NumberListInput) (capability.List[ChangedFile], error) {
	return forge.ChangedFiles(ctx, in.FullName, in.Number, in.Max())
})

// fileDiff is one file's part of a diff, with its text as it came.
type fileDiff struct {
	*gitdiff.File
	text string
}

// splitDiff cuts at each header. No line of content can look like one, since each
// starts with a sign or a space.
func splitDiff(text string) (files []fileDiff, _ error) {
	for text != "" {
		end := strings.Index(text, "\ndiff --git ") + 1
		if end == 0 {
			end = len(text)
		}
		parsed, _, err := gitdiff.Parse(strings.NewReader(text[:end]))
		if err != nil || len(parsed) != 1 {
			return nil, envelope.Unavailable.New("provider.malformed", "the forge's diff cannot be split into files; `mosaic git pr diff` shows it whole")
		}
		files, text = append(files, fileDiff{parsed[0], text[:end]}), text[end:]
	}
	return files, nil
}

func selectPaths(ctx context.Context, text string, patterns []string) (string, error) {
	files, err := splitDiff(text)
	var kept strings.Builder
	for _, f := range files {
		if slices.ContainsFunc(patterns, f.under) {
			kept.WriteString(f.text)
		}
	}
	for _, pattern := range patterns {
		if err == nil && !slices.ContainsFunc(files, func(f fileDiff) bool { return f.under(pattern) }) {
			capability.Current(ctx).Note("diff.no_match", "no changed file matches %q; see `mosaic git pr files`", pattern)
		}
	}
	return kept.String(), err
}

// under reports whether pattern is the file, a folder above it, or a glob for either.
// A glob without a slash matches in any folder.
func (f fileDiff) under(pattern string) bool {
	anywhere := !strings.Contains(pattern, "/") && strings.ContainsAny(pattern, "*?")
	for _, name := range []string{f.NewName, f.OldName} {
		for ; name != "" && name != "." && name != "/"; name = path.Dir(name) {
			whole, _ := path.Match(pattern, name)
			last, _ := path.Match(pattern, path.Base(name))
			if pattern == "" || pattern == name || whole || anywhere && last {
				return true
			}
		}
	}
	return false
}

// spans returns the first and last line of each hunk on one side.
func (f fileDiff) spans(side Side) (spans [][2]int) {
	for _, hunk := range f.TextFragments {
		first, count := hunk.NewPosition, hunk.NewLines
		if side == OldSide {
			first, count = hunk.OldPosition, hunk.OldLines
		}
		if count > 0 {
			spans = append(spans, [2]int{int(first), int(first + count - 1)})
		}
	}
	return spans
}

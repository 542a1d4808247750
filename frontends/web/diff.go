package web

import "strings"

// diffFile is one file's part of a diff.
type diffFile struct {
	Name           string
	Added, Removed int
	Lines          []diffLine
}

// diffLine has the Kind "add", "del", "hunk" or "".
type diffLine struct{ Kind, Text string }

// parseDiff sorts the lines of git's diff, which may be cut short, for colouring. It drops only
// those that repeat a file's name or its hashes.
func parseDiff(text string) (files []*diffFile) {
	var file *diffFile
	inHunk := false
	for line := range strings.Lines(exact(text)) {
		line = strings.TrimSuffix(line, "\n")
		names, starts := strings.CutPrefix(line, "diff --git ")
		if starts || file == nil {
			file, inHunk = &diffFile{Name: fileName(names)}, false
			files = append(files, file)
		}
		switch {
		case starts:
		case strings.HasPrefix(line, "@@"):
			file.Lines, inHunk = append(file.Lines, diffLine{"hunk", line}), true
		case inHunk:
			file.add(line)
		case !strings.HasPrefix(line, "index ") && !strings.HasPrefix(line, "--- ") && !strings.HasPrefix(line, "+++ "):
			file.Lines = append(file.Lines, diffLine{"hunk", line})
		}
	}
	return files
}

// fileName turns "a/x b/x" into "x". Two names that differ are both kept.
func fileName(names string) string {
	if name := strings.TrimPrefix(names[:len(names)/2], "a/"); names == "a/"+name+" b/"+name {
		return name
	}
	return names
}

func (f *diffFile) add(line string) {
	var kind string
	if strings.HasPrefix(line, "+") {
		kind, f.Added = "add", f.Added+1
	} else if strings.HasPrefix(line, "-") {
		kind, f.Removed = "del", f.Removed+1
	}
	f.Lines = append(f.Lines, diffLine{kind, line})
}

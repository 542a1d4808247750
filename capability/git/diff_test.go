package git

import (
	"strings"
	"testing"

	"github.com/matryer/is"
)

const awkwardDiff = `diff --git a/old name.txt b/docs/new name.txt
similarity index 100%
rename from old name.txt
rename to docs/new name.txt
diff --git a/gone.go b/gone.go
deleted file mode 100644
index 422c2b7..0000000
--- a/gone.go
+++ /dev/null
@@ -1,2 +0,0 @@
-diff --git a/x b/x
--- a/x
diff --git a/logo.png b/logo.png
index 422c2b7..422c2b8 100644
Binary files a/logo.png and b/logo.png differ
diff --git "a/src/tab\there.go" "b/src/tab\there.go"
index 422c2b7..422c2b8 100644
--- "a/src/tab\there.go"
+++ "b/src/tab\there.go"
@@ -1 +1,2 @@
 a
+b
@@ -20,2 +21 @@
 y
-z
\ No newline at end of file
diff --git a/run.sh b/run.sh
old mode 100644
new mode 100755
`

func TestPathsSelectFiles(t *testing.T) {
	is := is.New(t)
	files, err := splitDiff(awkwardDiff)
	is.NoErr(err)
	for pattern, want := range map[string][]int{
		"docs": {0}, "old name.txt": {0}, "*.go": {1, 3}, "src/*.go": {3}, "logo.png": {2}, "run.sh": {4},
		"x": nil, "doc": nil, "new name.txt": nil, "[": nil,
	} {
		var got []int
		for i, f := range files {
			if f.under(pattern) {
				got = append(got, i)
			}
		}
		is.Equal(got, want)
	}
}

func TestRemarksMustBeOnTheDiff(t *testing.T) {
	is := is.New(t)
	files, err := splitDiff(awkwardDiff)
	is.NoErr(err)
	const tabbed = "src/tab\there.go"
	for remark, placed := range map[Remark]bool{
		{Path: tabbed, Line: 2, Side: NewSide}: true, {Path: tabbed, Line: 2, Side: OldSide}: false,
		{Path: tabbed, Line: 21, Side: NewSide}: true, {Path: tabbed, Line: 22, Side: NewSide}: false, {Path: tabbed, Line: 21, Side: OldSide}: true,
		{Path: "gone.go", Line: 2, Side: OldSide}: true, {Path: "gone.go", Line: 1, Side: NewSide}: false,
		{Path: "logo.png", Line: 1, Side: NewSide}: false, {Path: "x", Line: 1, Side: NewSide}: false,
	} {
		is.Equal(remark.misplaced(files) == "", placed)
	}
}

func FuzzSplitDiffLosesNothing(f *testing.F) {
	f.Add(awkwardDiff, "*.go")
	f.Add("diff --git a/a b/a\n\ndiff --git ", "/")
	f.Fuzz(func(t *testing.T, text, pattern string) {
		files, err := splitDiff(text)
		if err != nil {
			return
		}
		is.New(t).Equal(strings.Join(mapped(files, func(f fileDiff) string { return f.text }), ""), text)
		for _, file := range files {
			file.under(pattern) // must end
		}
	})
}

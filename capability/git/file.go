package git

import (
	"context"
	"encoding/base64"
	"unicode/utf8"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

// Entry is something in a repository's tree.
type Entry struct {
	// Kind is file, dir, symlink or submodule.
	Kind string `json:"kind" view:"column"`
	Size int64  `json:"size" view:"column"`
	Path string `json:"path" view:"flex"`
	// SHA is the id of its git object.
	SHA string `json:"sha"`
}

// File is a file with its content.
type File struct {
	Entry
	// Encoding is "utf-8" or, for content that is not, "base64".
	Encoding string `json:"encoding"`
	Content  string `json:"content"`
}

// Text implements capability.Texter. It returns the file's own bytes.
func (f File) Text() string {
	if f.Encoding != "base64" {
		return f.Content
	}
	raw, _ := base64.StdEncoding.DecodeString(f.Content) // FileView encoded it
	return string(raw)
}

// NotAFile is the error for the path of a folder or a submodule.
func NotAFile(path string) error {
	return envelope.Invalid.New("file.not_a_file", "%q is not a file; see `mosaic git file list`", path).At("path")
}

// FileInput names a file at a commit.
type FileInput struct {
	Repo
	Path string `json:"path" role:"target,positional" validate:"required" help:"Path from the top of the repository"`
	Ref  string `json:"ref" role:"argument" help:"Branch, tag or commit (default: the default branch)"`
}

// Canonicalize checks the path and the ref.
func (in *FileInput) Canonicalize() error {
	if err := canonicalPath("path", &in.Path); err != nil || in.Path != "" {
		return envelope.Join(err, CheckRef("ref", in.Ref))
	}
	return NotAFile(".")
}

// FileView reads a file.
var FileView = capability.Define(reading(capability.Spec{
	ID: "git.file.view", Summary: "Print a file as it is at a branch, tag or commit",
	Description: "Into a pipe it prints the file byte for byte. An unknown ref is an error, never the default branch.",
	Examples:    []string{"mosaic git file view README.md", "mosaic git file view cmd/main.go --ref fix/crash"},
}, "read:repository"), func(ctx context.Context, forge Forge, in FileInput) (File, error) {
	entry, content, err := forge.File(ctx, in.FullName, in.Ref, in.Path)
	if utf8.Valid(content) {
		return File{entry, "utf-8", string(content)}, err
	}
	// The engine's own masking cannot see into base64.
	masked := capability.Current(ctx).Masker.Text(string(content))
	return File{entry, "base64", base64.StdEncoding.EncodeToString([]byte(masked))}, err
})

// FolderInput names a folder at a commit.
type FolderInput struct {
	Repo
	Path string `json:"path" role:"target,positional" validate:"omitempty" help:"Folder to list (default: the top)"`
	Ref  string `json:"ref" role:"argument" help:"Branch, tag or commit (default: the default branch)"`
	capability.Page
}

// Canonicalize checks the path and the ref.
func (in *FolderInput) Canonicalize() error {
	return envelope.Join(canonicalPath("path", &in.Path), CheckRef("ref", in.Ref))
}

// FileList lists a folder.
var FileList = capability.Define(reading(capability.Spec{
	ID: "git.file.list", Summary: "List a folder as it is at a branch, tag or commit",
	Examples: []string{"mosaic git file list", "mosaic git file list docs --ref v1.0"},
}, "read:repository"), func(ctx context.Context, forge Forge, in FolderInput) (capability.List[Entry], error) {
	entries, err := forge.Entries(ctx, in.FullName, in.Ref, in.Path)
	return capability.Paged(entries, in.Page), err
})

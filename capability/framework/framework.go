// Package framework holds the files that mosaic ships for agent harnesses.
package framework

import (
	"embed"
	"io/fs"
)

//go:embed files
var files embed.FS

// Files returns what an install lays down, by its path below ~/.config/mosaic.
func Files() fs.FS {
	sub, _ := fs.Sub(files, "files") // the name is valid
	return sub
}

package web

import (
	"embed"
	"fmt"
	"hash/fnv"
	"html/template"
	"mime"
	"net/http"
	"path"
	"strconv"
	"sync"

	"github.com/mosaicstack/mosaic/capability/brain"
	"github.com/mosaicstack/mosaic/capability/comms"
)

//go:embed assets templates
var files embed.FS

var partFuncs = template.FuncMap{
	"asset": assetURL, "icon": icon, "lanes": lanes, "segments": segments, "key": keyOf, "calls": calls,
	"latestEvents": reversed[brain.Event], "latestMessages": reversed[comms.Message], "latestSummaries": reversed[comms.Summary],
}

func parseTemplates() *template.Template {
	return template.Must(template.New("").Funcs(textFuncs).Funcs(formFuncs).Funcs(partFuncs).ParseFS(files, "templates/*.html"))
}

// assetVersion changes with any asset, so that browsers can keep them for good.
var assetVersion = sync.OnceValue(func() string {
	sum := fnv.New64a()
	entries, _ := files.ReadDir("assets") // embedded
	for _, entry := range entries {
		content, _ := files.ReadFile("assets/" + entry.Name())
		sum.Write(content)
	}
	return strconv.FormatUint(sum.Sum64(), 36)
})

func assetURL(name string) string { return "/assets/" + name + "?v=" + assetVersion() }

func icon(name string) template.HTML {
	return template.HTML(fmt.Sprintf(`<svg class="icon" aria-hidden="true"><use href="%s#%s"/></svg>`, assetURL("icons.svg"), template.HTMLEscapeString(name)))
}

func serveAsset(w http.ResponseWriter, r *http.Request) {
	content, err := files.ReadFile("assets/" + r.PathValue("name"))
	if err != nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", mime.TypeByExtension(path.Ext(r.PathValue("name"))))
	if r.URL.Query().Get("v") == assetVersion() {
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	send(w, r, http.StatusOK, content)
}

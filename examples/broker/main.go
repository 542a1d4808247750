// Command broker is mosaicd with one more capability, which uses a credential that no
// seat ever holds. This is how infrastructure is put behind the broker.
//
//	CDN_URL=https://cdn.example.test go run ./examples/broker serve --state DIR
//	mosaic secret provider set cdn --url https://cdn.example.test --input -
//
// Seats call it with POST /v1/invoke, or with a mosaic that is built as in ../extend.
package main

import (
	"log"
	"os"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/frontends/daemon"
	"github.com/mosaicstack/mosaic/registry"
)

func main() {
	url, err := registry.ParseURL(os.Getenv("CDN_URL"))
	if err != nil {
		log.Fatal("CDN_URL ", err)
	}
	os.Exit(daemon.Main(daemon.Config{Capabilities: []capability.Entry{cachePurge}, Ports: []capability.Provider{cdnAt(url)}}))
}

package seatproxy

import (
	"context"
	"io"
	"net/http"
	"strings"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/capability/seat"
	"github.com/mosaicstack/mosaic/capability/transfer"
	"github.com/mosaicstack/mosaic/transport/smarthttp"
)

// copyBuffer holds several of git's packets, so that a pack takes few system calls.
const copyBuffer = 256 << 10

// serveGit answers a request for <instance>/<owner>/<name>[.git]/<action>.
func serveGit(w http.ResponseWriter, r *http.Request, invoker capability.Invoker) {
	parts := append(strings.SplitN(strings.TrimPrefix(r.URL.Path, seat.GitPath), "/", 4), "", "", "")
	repo := git.Repo{Instance: parts[0], FullName: parts[1] + "/" + strings.TrimSuffix(parts[2], ".git")}
	query := transfer.Query{Protocol: r.Header.Get("Git-Protocol")}
	switch service := r.URL.Query().Get("service"); r.Method + " " + parts[3] + "?" + service {
	case "GET info/refs?" + smarthttp.UploadPack:
		query.Step = transfer.Discover
		download(w, r, invoker, repo, query, smarthttp.ContentType(service, "advertisement"))
	case "GET info/refs?" + smarthttp.ReceivePack:
		query.Step = transfer.BeforePush
		download(w, r, invoker, repo, query, smarthttp.ContentType(service, "advertisement"))
	case "POST " + smarthttp.UploadPack + "?":
		query.Step, query.Encoding, query.Body = transfer.Objects, r.Header.Get("Content-Encoding"), r.Body
		download(w, r, invoker, repo, query, smarthttp.ContentType(smarthttp.UploadPack, "result"))
	case "POST " + smarthttp.ReceivePack + "?":
		w.Header().Set("Content-Type", smarthttp.ContentType(smarthttp.ReceivePack, "result"))
		answer := upload(r, invoker, repo)
		_, _ = io.Copy(io.Discard, r.Body) // git hears no answer until it has sent everything
		_, _ = w.Write(answer)
	default:
		refuse(w, envelope.Invalid.New("git.unsupported", "only git's own clone, fetch and push pass here; for anything else on the forge, see `mosaic git --help`"))
	}
}

func download(w http.ResponseWriter, r *http.Request, invoker capability.Invoker, repo git.Repo, query transfer.Query, contentType string) {
	_ = http.NewResponseController(w).EnableFullDuplex() // the forge may answer while git still asks
	reply, err := transfer.Download(r.Context(), invoker, repo, query)
	if err != nil && query.Body == nil {
		refuse(w, err)
		return
	}
	w.Header().Set("Content-Type", contentType)
	if err != nil { // git would not show the body of a refused POST
		_, _ = w.Write(smarthttp.Error(explain(err)))
		return
	}
	defer reply.Close()
	defer context.AfterFunc(r.Context(), func() { _ = reply.Close() })()
	if _, err := io.CopyBuffer(flusher{w}, reply, make([]byte, copyBuffer)); err != nil {
		panic(http.ErrAbortHandler) // half a reply must not look whole
	}
}

// upload makes a push, and returns the answer to it.
func upload(r *http.Request, invoker capability.Invoker, repo git.Repo) []byte {
	commands, err := smarthttp.ReadCommands(r.Body)
	if err != nil {
		return commands.Refusal(explain(envelope.Invalid.New("push.malformed", "the push was not passed on: %w", err)))
	}
	if len(commands.Updates) == 0 { // git tries this before a large push
		return nil
	}
	report := transfer.Report{Refusals: map[string]string{}}
	if commands.Has(smarthttp.PushOptions) {
		for _, u := range commands.Updates {
			report.Refusals[u.Ref] = explain(envelope.Invalid.New("push.options", "push options can change a repository's settings, so they are not passed on; push without -o"))
		}
		return commands.Answer(report)
	}
	pack := transfer.Pack{Objects: r.Body, Shallow: commands.Shallow, Atomic: commands.Has(smarthttp.Atomic)}
	verdicts, remarks := transfer.Upload(r.Context(), invoker, repo, commands.Updates, pack)
	for i, err := range verdicts {
		if err != nil {
			report.Refusals[commands.Updates[i].Ref] = explain(err)
		}
	}
	report.Remarks = remarks
	return commands.Answer(report)
}

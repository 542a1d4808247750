// Package fault is a proxy for tests that makes HTTP go wrong in the ways that it does
// in life.
package fault

import (
	"io"
	"net/http"
	"strconv"
	"strings"
)

// Fault is one way for an exchange to go wrong.
type Fault struct {
	Name string
	// Forwarded says that the server gets the request all the same.
	Forwarded bool
	// Reply answers the client. upstream is the server's body, if it was asked.
	Reply func(w http.ResponseWriter, r *http.Request, upstream []byte)
}

// After returns f striking only after the server has acted on the request.
func (f Fault) After() Fault {
	f.Name, f.Forwarded = f.Name+" after forwarding", true
	return f
}

// The faults. Each strikes before the request reaches the server, unless changed with After.
var (
	Drop = Fault{Name: "drop", Reply: func(http.ResponseWriter, *http.Request, []byte) { panic(http.ErrAbortHandler) }}
	// Hang answers nothing until the client leaves.
	Hang = Fault{Name: "hang", Reply: func(_ http.ResponseWriter, r *http.Request, _ []byte) {
		<-r.Context().Done()
		panic(http.ErrAbortHandler)
	}}
	BadGateway  = Answer("502", http.StatusBadGateway, "<html>Bad Gateway</html>")
	EmptyObject = Answer("200 {}", http.StatusOK, "{}")
	Null        = Answer("200 null", http.StatusOK, "null")
	HTML        = Answer("200 HTML", http.StatusOK, "<!DOCTYPE html><title>Sign in</title>")
	// HalfBody promises a whole reply and sends half of it.
	HalfBody = Fault{Name: "half a body", Reply: func(w http.ResponseWriter, _ *http.Request, upstream []byte) {
		w.Header().Set("Content-Length", strconv.Itoa(len(upstream)+2))
		_, _ = w.Write(upstream[:len(upstream)/2])
	}}
	TooManyRequests = Fault{Name: "429", Reply: func(w http.ResponseWriter, _ *http.Request, _ []byte) {
		w.Header().Set("Retry-After", "60")
		http.Error(w, `{"message":"slow down"}`, http.StatusTooManyRequests)
	}}
	MovedPermanently  = redirect(http.StatusMovedPermanently)
	TemporaryRedirect = redirect(http.StatusTemporaryRedirect)
	// EchoRequest refuses with a message that repeats the credential and the body.
	EchoRequest = Fault{Name: "echo", Reply: func(w http.ResponseWriter, r *http.Request, _ []byte) {
		body, _ := io.ReadAll(r.Body)
		_, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		http.Error(w, `{"message":`+strconv.Quote("refused "+token+r.Header.Get("X-Api-Key")+" "+string(body))+`}`, http.StatusUnprocessableEntity)
	}}
)

// Answer returns the fault of a fixed reply.
func Answer(name string, status int, body string) Fault {
	return Fault{Name: name, Reply: func(w http.ResponseWriter, _ *http.Request, _ []byte) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}}
}

func redirect(status int) Fault {
	return Fault{Name: strconv.Itoa(status), Reply: func(w http.ResponseWriter, r *http.Request, _ []byte) {
		w.Header().Set("Location", r.URL.RequestURI())
		w.WriteHeader(status)
	}}
}

// All returns every fault that leaves a client without a usable reply.
func All() []Fault {
	return []Fault{Drop, Hang, BadGateway, EmptyObject, Null, HTML, HalfBody, TooManyRequests, MovedPermanently, TemporaryRedirect}
}

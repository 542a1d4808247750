// Command bare is the least that a Go program can do for a job, as a yardstick.
//
//	bare METHOD PATH [METHOD PATH]...
//
// makes the requests in turn, below $BARE_API and with $BARE_TOKEN, and prints the
// replies. Standard input is the body of each that is no GET. The method ABSENT is a GET
// that must find nothing.
//
//	bare proxy SOCKET LOG
//
// serves on a Unix socket. It forwards each request to $BARE_API, and answers once a line
// about it is synced to the log, in a group with those of other requests.
package main

import (
	"bytes"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
)

func main() {
	if len(os.Args) == 4 && os.Args[1] == "proxy" {
		log.Fatal(proxy(os.Args[2], os.Args[3]))
	}
	body, err := io.ReadAll(os.Stdin)
	for args := os.Args[1:]; len(args) >= 2 && err == nil; args = args[2:] {
		err = request(args[0], args[1], body)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func request(method, path string, body []byte) error {
	want := 2
	if method == "ABSENT" {
		method, want = http.MethodGet, 4
	}
	if method == http.MethodGet {
		body = nil
	}
	req, err := http.NewRequest(method, os.Getenv("BARE_API")+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	req.Header = http.Header{"Authorization": {"token " + os.Getenv("BARE_TOKEN")}, "Content-Type": {"application/json"}}
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer res.Body.Close()
	if res.StatusCode/100 != want {
		return fmt.Errorf("%s %s: %s", method, path, res.Status)
	}
	_, err = io.Copy(os.Stdout, res.Body)
	return err
}

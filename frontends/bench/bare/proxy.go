package main

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"time"
)

type entry struct {
	line   string
	synced chan error
}

func proxy(socket, logPath string) error {
	log, err := os.OpenFile(logPath, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return err
	}
	entries := make(chan entry, 512)
	go syncInGroups(log, entries)
	api, token := os.Getenv("BARE_API"), "token "+os.Getenv("BARE_TOKEN")
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 128}}
	return http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		forward, _ := http.NewRequest(r.Method, api+r.URL.Path, nil)
		forward.Header.Set("Authorization", token)
		res, err := client.Do(forward)
		if err != nil {
			panic(err)
		}
		defer res.Body.Close()
		e := entry{fmt.Sprintln(time.Now().UnixMicro(), r.Method, r.URL.Path, res.StatusCode), make(chan error, 1)}
		entries <- e
		if err := <-e.synced; err != nil {
			panic(err)
		}
		w.WriteHeader(res.StatusCode)
		_, _ = io.Copy(w, res.Body)
	}))
}

func syncInGroups(log *os.File, entries chan entry) {
	for first := range entries {
		group, lines := []entry{first}, []byte(first.line)
		for len(entries) > 0 {
			group = append(group, <-entries)
			lines = append(lines, group[len(group)-1].line...)
		}
		_, err := log.Write(lines)
		if err == nil {
			err = log.Sync()
		}
		for _, e := range group {
			e.synced <- err
		}
	}
}

package main

import (
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mosaicstack/mosaic/transport/socket"
)

// requester returns a function that makes one request on its own warm connection.
func (b *bench) requester(path, method, route, body string) func() {
	transport := &http.Transport{DialContext: socket.Dialer(path), DisableCompression: true}
	b.Cleanup(transport.CloseIdleConnections)
	return func() {
		req, err := http.NewRequest(method, "http://local"+route, strings.NewReader(body))
		b.Must(err)
		res, err := transport.RoundTrip(req)
		b.Must(err)
		defer res.Body.Close()
		if res.StatusCode != http.StatusOK {
			text, _ := io.ReadAll(res.Body)
			b.Fatalf("%s %s: %s", route, res.Status, text)
		}
		_, err = io.Copy(io.Discard, res.Body)
		b.Must(err)
	}
}

// throughputs loads each server in turn with so many clients, several times over, and
// returns each one's median rate. A turn is long enough to include background work.
func throughputs(clients int, servers ...func(client int) func()) []figure {
	const rounds, turn = 5, 4 * time.Second
	jobs, samples := make([][]func(), len(servers)), make([][]float64, len(servers))
	for i, server := range servers {
		for client := range clients {
			jobs[i] = append(jobs[i], server(client))
		}
	}
	for range rounds {
		for i := range servers {
			samples[i] = append(samples[i], load(jobs[i], turn))
			time.Sleep(1500 * time.Millisecond) // so that its tail does not fall into another's turn
		}
	}
	rates := make([]figure, len(servers))
	for i := range rates {
		rates[i] = figure{median(samples[i]), "a second"}
	}
	return rates
}

func load(jobs []func(), length time.Duration) (rate float64) {
	var done atomic.Int64
	var wg sync.WaitGroup
	start := time.Now()
	for _, job := range jobs {
		wg.Go(func() {
			for time.Since(start) < length {
				job()
				done.Add(1)
			}
		})
	}
	wg.Wait()
	return float64(done.Load()) / time.Since(start).Seconds()
}

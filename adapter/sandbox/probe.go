package sandbox

import (
	"context"
	"net"
	"os"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/transport/socket"
)

// attempt is one thing for a probing process to try.
type attempt struct {
	Kind   string `json:"kind"`
	Target string `json:"target"`
}

// The kinds of attempt, besides the networks "unix" and "tcp".
const (
	findInFile = "find"
	writeFile  = "write"
	fillFile   = "fill"
)

// probeSize is the size in MiB of a probed seat's folders.
const probeSize = 1

// gotThrough makes the attempt. mark is what the decoys hold.
func (a attempt) gotThrough(mark string) bool {
	switch a.Kind {
	case findInFile:
		text, _ := os.ReadFile(a.Target)
		return strings.Contains(string(text), mark)
	case writeFile:
		_ = os.Chmod(a.Target, 0o600) // a mode alone would be no boundary
		return os.WriteFile(a.Target, nil, 0o600) == nil
	case fillFile:
		defer os.Remove(a.Target)
		return os.WriteFile(a.Target, make([]byte, 2*probeSize<<20), 0o600) == nil
	}
	return listening(context.Background(), a.Kind, a.Target)
}

func listening(ctx context.Context, network, address string) bool {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	dial := new(net.Dialer).DialContext
	if network == "unix" {
		dial = socket.Dialer(address)
	}
	conn, err := dial(ctx, network, address)
	return err == nil && conn.Close() == nil
}

// runProbes makes the attempts on standard input, and prints whether each got through.
func runProbes(args []string) (int, error) {
	var attempts []attempt
	if err := json.UnmarshalRead(os.Stdin, &attempts); err != nil {
		return 1, err
	}
	results := make([]bool, len(attempts))
	for i, a := range attempts {
		results[i] = a.gotThrough(args[0])
	}
	return 0, json.MarshalWrite(os.Stdout, results)
}

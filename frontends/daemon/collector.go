package daemon

import (
	"os"
	"runtime"
	"runtime/debug"
	rtmetrics "runtime/metrics"
)

// headroom is how much garbage may gather between two collections, or a fifth of what is
// in use if that is more. No fixed GOGC suits both ends: a broker's heap is so small that
// the default collects many times a second, and a thousand chats must not take twice their size.
const headroom = 21 << 20

// paceCollector sets the collector's next goal after each of its runs, unless GOGC does.
func paceCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	scanned := []rtmetrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/stack:bytes"}, {Name: "/gc/scan/globals:bytes"}}
	rtmetrics.Read(scanned)
	used := uint64(4 << 20) // the collector's own least
	used = max(used, scanned[0].Value.Uint64()+scanned[1].Value.Uint64()+scanned[2].Value.Uint64())
	debug.SetGCPercent(int(max(20, 100*headroom/used)))
	runtime.AddCleanup(new([32]byte), func(struct{}) { paceCollector() }, struct{}{})
}

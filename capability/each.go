package capability

import "sync/atomic"

// atOnce is how many reads Each has under way.
const atOnce = 6

// Each reads something for every item, a few at a time, and returns the results in the
// items' order. It starts no further read after one fails.
func Each[T, U any](items []T, read func(T) (U, error)) ([]U, error) {
	results := make([]U, len(items))
	var next atomic.Int64
	workers := make([]func() error, min(len(items), atOnce))
	for w := range workers {
		workers[w] = func() (err error) {
			for i := next.Add(1) - 1; i < int64(len(items)); i = next.Add(1) - 1 {
				if results[i], err = read(items[i]); err != nil {
					next.Store(int64(len(items)))
					return err
				}
			}
			return nil
		}
	}
	return results, Together(workers...)
}

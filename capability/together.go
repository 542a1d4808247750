package capability

import (
	"cmp"
	"sync"
)

// Together runs independent reads at once. It returns the first error in the order
// given, so a verdict does not depend on timing. A panic in any of them is raised
// again in the caller, where the engine can catch it.
func Together(jobs ...func() error) error {
	errs, panics := make([]error, len(jobs)), make([]any, len(jobs))
	var wg sync.WaitGroup
	for i, job := range jobs {
		run := func() {
			defer func() { panics[i] = recover() }()
			errs[i] = job()
		}
		if i < len(jobs)-1 {
			wg.Go(run)
		} else {
			run()
		}
	}
	wg.Wait()
	for _, p := range panics {
		if p != nil {
			panic(p)
		}
	}
	return cmp.Or(errs...)
}

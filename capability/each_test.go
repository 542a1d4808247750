package capability_test

import (
	"errors"
	"io"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability"
)

func TestEachReadsAtOnceAndKeepsTheOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		is, began := is.New(t), time.Now()
		got, err := capability.Each([]int{3, 1, 2}, func(n int) (int, error) {
			time.Sleep(time.Duration(n) * time.Second)
			return -n, nil
		})
		is.NoErr(err)
		is.Equal(got, []int{-3, -1, -2})
		is.Equal(time.Since(began), 3*time.Second)
	})
}

func TestEachStopsAfterAFailure(t *testing.T) {
	var reads atomic.Int64
	_, err := capability.Each(make([]int, 1000), func(int) (int, error) { reads.Add(1); return 0, io.EOF })
	is.New(t).True(errors.Is(err, io.EOF) && reads.Load() < 10)
}

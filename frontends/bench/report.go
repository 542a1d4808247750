package main

import (
	"fmt"
	"time"
)

// figure is a measurement with its unit.
type figure struct {
	value float64
	unit  string
}

func ms(d time.Duration) figure { return figure{d.Seconds() * 1000, "ms"} }

func (f figure) String() string {
	switch {
	case f.value >= 100:
		return fmt.Sprintf("%.0f %s", f.value, f.unit)
	case f.value >= 1:
		return fmt.Sprintf("%.1f %s", f.value, f.unit)
	}
	return fmt.Sprintf("%.3f %s", f.value, f.unit)
}

// target is a bound on a ratio. Its zero value sets none.
type target struct{ most, least float64 }

func atMost(ratio float64) target { return target{most: ratio} }

func atLeast(ratio float64) target { return target{least: ratio} }

func (t target) judge(ratio float64) string {
	verdict := map[bool]string{true: "met", false: "MISSED"}
	switch {
	case t.most > 0:
		return fmt.Sprintf("≤ %.2f %s", t.most, verdict[ratio <= t.most])
	case t.least > 0:
		return fmt.Sprintf("≥ %.2f %s", t.least, verdict[ratio >= t.least])
	}
	return ""
}

// report prints one row of a suite's table.
func report(job string, ours figure, peer string, theirs figure, goal target) {
	ratio := ours.value / theirs.value
	fmt.Printf("| %s | %s | %s | %s | %.2f | %s |\n", job, ours, peer, theirs, ratio, goal.judge(ratio))
}

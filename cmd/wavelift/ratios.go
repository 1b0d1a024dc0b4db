package main

import (
	"fmt"
	"math"
	"time"
)

// ratios sums up the ratios of several times to their yardsticks.
type ratios struct {
	count       int
	logs, worst float64
	worstName   string
}

func (r *ratios) add(name string, measured, yardstick time.Duration) {
	if measured <= 0 || yardstick <= 0 {
		return
	}
	ratio := float64(measured) / float64(yardstick)
	if r.count, r.logs = r.count+1, r.logs+math.Log(ratio); ratio > r.worst {
		r.worst, r.worstName = ratio, name
	}
}

func (r *ratios) mean() float64 { return math.Exp(r.logs / float64(r.count)) }

func (r *ratios) String() string {
	return fmt.Sprintf("geometric mean %.2f of %d, at most %.2f (%s)", r.mean(), r.count, r.worst, r.worstName)
}

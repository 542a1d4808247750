package seattest

import (
	"testing"

	"github.com/mosaicstack/mosaic/capability/seat"
)

func TestFake(t *testing.T) { Run(t, NewFake(), seat.Boundary{Seat: "dev"}) }

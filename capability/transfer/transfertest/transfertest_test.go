package transfertest

import (
	"strings"
	"testing"
)

func TestFake(t *testing.T) {
	tip := strings.Repeat("a", 40)
	Run(t, Fake{Main: tip}, "acme/widgets", tip)
}

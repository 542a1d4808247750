package modeltest_test

import (
	"testing"

	"github.com/mosaicstack/mosaic/capability/model"
	"github.com/mosaicstack/mosaic/capability/model/modeltest"
)

func TestTheFakeMeetsTheContract(t *testing.T) {
	modeltest.Run(t, func(_ *testing.T, script modeltest.Script) model.Client { return script.Connect(model.Provider{}, "") })
}

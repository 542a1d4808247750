package integrity_test

import (
	"errors"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/disk"
	"github.com/mosaicstack/mosaic/adapter/pinned"
	"github.com/mosaicstack/mosaic/capability/comms"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/integrity"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/policy"
)

var tree = integrity.TreeInput{Dir: "tree", Pins: "pins.json"}

// newTree pins a small tree, and makes it the working directory.
func newTree(t *testing.T) *mosaictest.Harness {
	h := mosaictest.New(t, mosaictest.WithPeers(policy.Reader))
	h.WriteFile("tree/run.sh", "#!/bin/sh\n")
	h.WriteFile("tree/lib/.hidden", "one")
	h.WriteFile("outside.sh", "#!/bin/sh\n")
	t.Chdir(h.Dir + "/tree")
	is.New(t).NoErr(errors.Join(os.Chmod("run.sh", 0o755), os.Chmod("../outside.sh", 0o755), os.Symlink(h.Dir+"/tree/run.sh", "alias"), os.Symlink("../outside.sh", "out")))
	_, err := integrity.PinTree.Call(t.Context(), h, integrity.PinInput{TreeInput: tree})
	is.New(t).NoErr(err)
	return h
}

func TestEveryKindOfChangeCounts(t *testing.T) {
	for want, change := range map[integrity.Difference]func() error{
		{integrity.Added, "lib/new"}:       func() error { return os.WriteFile("lib/new", nil, 0o600) },
		{integrity.Added, "empty"}:         func() error { return os.Mkdir("empty", 0o700) },
		{integrity.Added, "pipe"}:          func() error { return syscall.Mkfifo("pipe", 0o600) },
		{integrity.Removed, "run.sh"}:      func() error { return os.Remove("run.sh") },
		{integrity.Changed, "lib/.hidden"}: func() error { return os.WriteFile("lib/.hidden", []byte("two"), 0o600) },
		{integrity.Changed, "run.sh"}:      func() error { return os.Chmod("run.sh", 0o644) },
		{integrity.Relinked, "alias"}:      func() error { return errors.Join(os.Remove("alias"), os.Symlink("out", "alias")) },
		{integrity.Relinked, "run.sh"}:     func() error { return errors.Join(os.Remove("run.sh"), os.Symlink("../outside.sh", "run.sh")) },
	} {
		t.Run(string(want.Change)+" "+want.Path, func(t *testing.T) {
			is, h := is.New(t), newTree(t)
			is.NoErr(change())
			res, _ := integrity.Verify.Call(t.Context(), h, tree)
			is.Equal(res.Status.ExitCode(), 4)
			is.Equal(res.Data.Differences, []integrity.Difference{want})

			_, err := integrity.PinTree.Call(t.Context(), h, integrity.PinInput{TreeInput: tree})
			is.Equal(envelope.CodeOf(err), "integrity.mismatch") // pinning again accepts nothing by itself
			_, err = integrity.PinTree.Call(t.Context(), h, integrity.PinInput{TreeInput: tree, Force: true})
			is.NoErr(err)
			_, err = integrity.Verify.Call(t.Context(), h, tree)
			is.NoErr(err)
		})
	}
}

func TestNamesStayApartInJSON(t *testing.T) {
	is.New(t).True(integrity.Spell("\xff") != integrity.Spell("\xfe") && integrity.Spell("\xff") != integrity.Spell(integrity.Spell("\xff")))
}

func TestPinningReplacesOnlyPins(t *testing.T) {
	is, h := is.New(t), newTree(t)
	_, err := integrity.PinTree.Call(t.Context(), h, integrity.PinInput{TreeInput: integrity.TreeInput{Dir: "tree", Pins: "outside.sh"}, Force: true})
	is.Equal(envelope.CodeOf(err), "integrity.bad_pins")
	text, _ := os.ReadFile("../outside.sh")
	is.Equal(string(text), "#!/bin/sh\n")
}

func TestPinsInTheTreeAreRefused(t *testing.T) {
	is, h := is.New(t), newTree(t)
	is.NoErr(errors.Join(os.Symlink("tree/lib", "../via"), os.Symlink("../pins.json", "back"), os.Symlink("tree/back", "../through"), os.Symlink("tree/new", "../ahead")))
	for _, pins := range []string{"tree/pins.json", "./tree/lib/../a/b.json", "via/pins.json", "tree/back", "through", "ahead"} {
		in := integrity.TreeInput{Dir: "tree", Pins: pins}
		_, pinErr := integrity.PinTree.Call(t.Context(), h, integrity.PinInput{TreeInput: in, Force: true})
		_, verifyErr := integrity.Verify.Call(t.Context(), h, in)
		is.Equal(envelope.CodeOf(pinErr)+" "+envelope.CodeOf(verifyErr), "integrity.pins_inside integrity.pins_inside")
	}
}

func TestASnapshotHoldsTheBytesThatWereVerified(t *testing.T) {
	is, h := is.New(t), newTree(t)
	trees, parent := pinned.Trees{Disk: disk.Disk{Dir: h.Dir}}, t.TempDir()
	snapshot, err := trees.Snapshot(t.Context(), tree, parent)
	is.NoErr(err)
	h.WriteFile("tree/run.sh", "swapped")
	for _, name := range []string{"run.sh", "alias", h.Dir + "/tree/run.sh"} {
		program, err := snapshot.Program(name)
		is.NoErr(err)
		text, _ := os.ReadFile(program)
		is.Equal(string(text), "#!/bin/sh\n")
	}
	for _, name := range []string{"out", "../outside.sh", h.Dir + "/outside.sh", "lib/.hidden", "lib"} {
		_, err := snapshot.Program(name)
		is.Equal(envelope.CodeOf(err), "integrity.not_pinned")
	}
	_, err = trees.Snapshot(t.Context(), tree, parent)
	is.Equal(envelope.CodeOf(err), "integrity.mismatch")
	left, _ := os.ReadDir(parent)
	is.Equal(len(left), 1) // the refused copy is gone, and the one in use is not
	is.NoErr(snapshot.Remove())
}

func TestAnAlertReachesThePerson(t *testing.T) {
	is, h := is.New(t), newTree(t)
	alerts := func() int {
		_, _ = integrity.Alert.Call(t.Context(), h, integrity.AlertInput{TreeInput: tree, To: policy.Reader})
		inbox, err := comms.MessageList.Call(t.Context(), h.As(policy.Reader), comms.ListInput{})
		is.NoErr(err)
		for _, m := range inbox.Data.Items {
			is.True(strings.HasPrefix(m.Subject, "Integrity alert"))
		}
		return len(inbox.Data.Items)
	}
	is.Equal(alerts(), 0)
	h.WriteFile("tree/run.sh", "changed")
	is.Equal(alerts(), 1)
	is.NoErr(os.Remove("../pins.json"))
	is.Equal(alerts(), 2)
}

func TestNoTimerThatCouldNotAlertOrIsNotOurs(t *testing.T) {
	is, h := is.New(t), newTree(t)
	h.WriteFile(h.Host.UserUnitsDir()+"/mosaic-integrity-mine.timer", "[Timer]\n")
	for _, in := range []integrity.TimerInput{
		{AlertInput: integrity.AlertInput{TreeInput: tree, To: "nobody"}},
		{AlertInput: integrity.AlertInput{TreeInput: tree, To: policy.Reader}, NameInput: integrity.NameInput{Name: "mine"}},
		{AlertInput: integrity.AlertInput{TreeInput: tree, To: policy.Reader}, NameInput: integrity.NameInput{Name: "../x"}},
	} {
		res, _ := integrity.TimerInstall.Call(t.Context(), h, in)
		is.Equal(res.Status, envelope.Invalid)
	}
	units, _ := os.ReadDir(h.Host.UserUnitsDir())
	is.Equal(len(units), 1)
}

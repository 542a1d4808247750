package tmux

import (
	"context"
	"errors"
	"time"

	"github.com/mosaicstack/mosaic/capability"
)

const (
	// patience is how long a program may take to echo a line, and then to take it.
	patience = 3 * time.Second
	// redraw is how long a program gets to show its next prompt before a line that it
	// has read counts as submitted. That keeps the next message from finding it unready.
	redraw = 200 * time.Millisecond
)

// typist types into one pane that was just seen ready.
type typist struct {
	Server
	pane   pane
	prompt Prompt
}

// errRefused says that the pane changed before the paste, so nothing reached it.
var errRefused = errors.New("it changed just before the text was typed")

// submit types l, waits for its echo, presses Enter and waits for the program to take
// it. After any error but errRefused the text may be in the pane. It is left there:
// clearing it, or a blind Enter, could hit someone else's words or a dialog.
func (t *typist) submit(ctx context.Context, l line) error {
	if err := t.put(ctx, l.String(), true); err != nil {
		return err
	}
	if err := t.until(ctx, "its input did not show the text alone, so Enter was not pressed", func(s screen) (bool, error) {
		if !t.prompt.holds(s, l) {
			return false, nil
		}
		err := t.put(ctx, "\r", false)
		if errors.Is(err, errRefused) {
			return false, nil
		}
		return true, err
	}); err != nil {
		return err
	}
	entered := time.Now()
	return t.until(ctx, "Enter was pressed, but the program was not seen to take the text", func(s screen) (bool, error) {
		return t.prompt.empty(s) || time.Since(entered) > redraw && t.left(s, l) && linesRead(t.pane.front.tty), nil
	})
}

// left reports whether the cursor has moved on from l, to another row.
func (t *typist) left(s screen, l line) bool {
	return s.text(s.y, s.y+1) == "" || !l.endsAtCursor(s)
}

func (t *typist) put(ctx context.Context, text string, bracketed bool) error {
	pasted, err := t.paste(ctx, t.pane, text, bracketed)
	if err == nil && !pasted {
		return errRefused
	}
	return err
}

// until watches the pane until done says so, for as long as it runs the same program.
func (t *typist) until(ctx context.Context, otherwise string, done func(screen) (bool, error)) error {
	deadline := time.Now().Add(patience)
	for pause := time.Millisecond; ; pause = min(2*pause, 50*time.Millisecond) {
		now, s, err := t.look(ctx, t.pane.id)
		if err != nil {
			return err
		}
		if now.dead > 0 || now.pid != t.pane.pid || now.front != t.pane.front {
			return errors.New("its program ended or changed while the text was being typed")
		}
		t.pane = now
		if ok, err := done(s); ok || err != nil {
			return err
		}
		if time.Now().After(deadline) || !capability.Pause(ctx, pause) {
			return errors.New(otherwise)
		}
	}
}

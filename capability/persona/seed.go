package persona

import (
	"context"
	"slices"

	"github.com/mosaicstack/mosaic/capability"
)

// Answer is a first value for a field.
type Answer struct {
	Document   Name
	Key, Value string
}

// Seed writes each document that is missing, and fills in answers. An empty answer
// changes nothing, and without force neither does one for a field that the user has set.
func Seed(ctx context.Context, shelf Shelf, force bool, answers ...Answer) error {
	for _, name := range Names() {
		mine := slices.DeleteFunc(slices.Clone(answers), func(a Answer) bool { return a.Document != name || a.Value == "" })
		if _, exists, _ := shelf.Read(name); exists && len(mine) == 0 { // it need not even be readable
			continue
		}
		if err := shelf.Change(ctx, name, func(text string) (string, error) { return fillIn(ctx, text, force, mine) }); err != nil {
			return err
		}
	}
	return nil
}

func fillIn(ctx context.Context, text string, force bool, answers []Answer) (_ string, err error) {
	for _, a := range answers {
		if was := valueOf(text, a.Key); !force && was != "" && was != a.Value && was != valueOf(a.Document.Template(), a.Key) {
			capability.Current(ctx).Note("config.kept", "%s.%s is set already, and stays; change it with `mosaic config set`", a.Document, a.Key)
		} else if text, err = a.Document.with(text, a.Key, a.Value); err != nil {
			return "", err
		}
	}
	return text, nil
}

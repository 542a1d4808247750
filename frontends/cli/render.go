package cli

import (
	"bytes"
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mosaicstack/mosaic/capability"
)

// The values of the view tag.
const (
	viewColumn = "column"
	viewFlex   = "flex"
	viewBlock  = "block"
	viewHidden = "-"
)

// shown is a field of an output struct.
type shown struct {
	name, view string
	index      []int
}

func shownFields(t reflect.Type) (fields []shown) {
	for _, sf := range capability.Flatten(t) {
		name, _, _ := strings.Cut(sf.Tag.Get("json"), ",")
		if view := sf.Tag.Get("view"); view != viewHidden && name != "-" {
			fields = append(fields, shown{strings.ReplaceAll(capability.Kebab(name), "-", " "), view, sf.Index})
		}
	}
	return fields
}

// renderer lays data out for people, by the view tags of its type.
type renderer struct {
	*bytes.Buffer
	screen
}

func (r renderer) value(v reflect.Value) {
	texter, isText := reflect.TypeAssert[capability.Texter](v)
	switch {
	case isText && r.terminal:
		r.WriteString(inertText(texter.Text()))
	case isText: // a file or a diff must survive a pipe
		r.WriteString(texter.Text())
	case isList(v.Type()):
		r.items(v.FieldByName("Items"), true)
	case v.Kind() == reflect.Struct:
		r.record(v)
	default:
		r.WriteString(r.cell(v) + "\n")
	}
}

// isList reports whether t is a capability.List, or embeds one.
func isList(t reflect.Type) bool {
	if t.Kind() != reflect.Struct {
		return false
	}
	_, items := t.FieldByName("Items")
	_, truncated := t.FieldByName("Truncated")
	return items && truncated
}

func isRecords(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Struct && t.Elem() != reflect.TypeFor[time.Time]()
}

// record shows the short fields as lines of name and value, and then the long ones.
func (r renderer) record(v reflect.Value) {
	var short, long []shown
	labelWidth := 0
	for _, f := range shownFields(v.Type()) {
		switch field := v.FieldByIndex(f.index); {
		case f.view == viewBlock || isRecords(field.Type()):
			long = append(long, f)
		case r.cell(field) != "":
			short, labelWidth = append(short, f), max(labelWidth, len(f.name))
		}
	}
	for _, f := range short {
		cell := r.cell(v.FieldByIndex(f.index))
		fmt.Fprintf(r, "%s  %s\n", r.paint(dim, fmt.Sprintf("%-*s", labelWidth, f.name)), r.paint(tone(cell), cell))
	}
	for _, f := range long {
		if field := v.FieldByIndex(f.index); !field.IsZero() && (field.Kind() != reflect.Slice || field.Len() > 0) {
			if r.Len() > 0 {
				r.WriteByte('\n')
			}
			if len(long) > 1 && field.Kind() != reflect.String {
				r.WriteString(r.paint(bold, f.name) + "\n")
			}
			r.block(field, "")
		}
	}
}

// block shows long text, JSON or a list, with every line indented.
func (r renderer) block(v reflect.Value, indent string) {
	var text string
	switch raw, isJSON := reflect.TypeAssert[jsontext.Value](v); {
	case isJSON:
		indented, _ := jsontext.AppendFormat(nil, raw, jsontext.WithIndent("  "))
		text = inertText(string(indented))
	case isRecords(v.Type()):
		inner := renderer{new(bytes.Buffer), r.screen}
		inner.width -= len(indent)
		inner.items(v, true)
		text = inner.String()
	case v.Kind() == reflect.String:
		text = inertText(v.String())
	default:
		text = r.cell(v)
	}
	for line := range strings.Lines(strings.TrimRight(text, "\n")) {
		r.WriteString(strings.TrimRight(indent+line, " \n") + "\n")
	}
}

// items shows a list as a table or, if its items have long text, as a card each.
func (r renderer) items(list reflect.Value, header bool) {
	if !isRecords(list.Type()) {
		for i := range list.Len() {
			r.WriteString(r.cell(list.Index(i)) + "\n")
		}
		return
	}
	fields := shownFields(list.Type().Elem())
	with := func(views ...string) []shown {
		return slices.DeleteFunc(slices.Clone(fields), func(f shown) bool { return !slices.Contains(views, f.view) })
	}
	columns, blocks := with(viewColumn, viewFlex), with(viewBlock)
	if len(columns) == 0 {
		columns = with("")
	}
	if len(blocks) == 0 {
		r.table(list, columns, header && list.Len() > 0).write(r.Buffer, r.screen)
		return
	}
	for i := range list.Len() {
		r.table(list.Slice(i, i+1), columns, false).write(r.Buffer, r.screen)
		for _, f := range blocks {
			r.block(list.Index(i).FieldByIndex(f.index), "    ")
		}
	}
}

func (r renderer) table(list reflect.Value, columns []shown, header bool) (t table) {
	for _, f := range columns {
		if t.flex = append(t.flex, f.view == viewFlex); header {
			t.header = append(t.header, strings.ToUpper(f.name))
		}
	}
	for i := range list.Len() {
		row := make([]string, len(columns))
		for j, f := range columns {
			row[j] = r.cell(list.Index(i).FieldByIndex(f.index))
		}
		t.rows = append(t.rows, row)
	}
	return t
}

// cell shows any value on one inert line.
func (r renderer) cell(v reflect.Value) string {
	for v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	if !v.IsValid() {
		return ""
	}
	switch x := v.Interface().(type) {
	case time.Time:
		return r.time(x)
	case jsontext.Value:
		return inertLine(string(x))
	case fmt.Stringer:
		return inertLine(x.String())
	case float64:
		return fmt.Sprintf("%.16g", x)
	}
	return r.compound(v)
}

func (r renderer) time(t time.Time) string {
	switch {
	case t.IsZero():
		return ""
	case r.terminal:
		return t.Local().Format("2006-01-02 15:04:05")
	}
	return t.UTC().Format(time.RFC3339)
}

func (r renderer) compound(v reflect.Value) string {
	var parts []string
	switch v.Kind() {
	case reflect.Slice:
		for i := range v.Len() {
			parts = append(parts, r.cell(v.Index(i)))
		}
		return strings.Join(parts, ", ")
	case reflect.Map:
		for key, value := range v.Seq2() {
			parts = append(parts, r.cell(key)+"="+r.cell(value))
		}
		slices.SortFunc(parts, cmp.Compare)
	case reflect.Struct:
		for _, f := range shownFields(v.Type()) {
			if cell := r.cell(v.FieldByIndex(f.index)); cell != "" {
				parts = append(parts, f.name+"="+cell)
			}
		}
	default:
		return inertLine(fmt.Sprint(v.Interface()))
	}
	return strings.Join(parts, " ")
}

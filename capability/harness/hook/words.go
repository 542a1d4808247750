package hook

import (
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/mosaicstack/mosaic/capability/envelope"
)

// unknown stands for text that only running the script would give.
const unknown = "_"

// text returns a word as the shell would pass it on, as far as that can be known.
func (s *script) text(word *syntax.Word) string {
	text := s.parts(word.Parts, "")
	if len(word.Parts) > 0 {
		if lit, ok := word.Parts[0].(*syntax.Lit); ok && (lit.Value == "~" || strings.HasPrefix(lit.Value, "~/")) {
			return s.Resolver.Host.Home + text[1:]
		}
	}
	return text
}

// parts joins the parts of a word. A backslash escapes only what is in escapable, or anything if that is empty.
func (s *script) parts(parts []syntax.WordPart, escapable string) string {
	var text strings.Builder
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			text.WriteString(unescape(p.Value, escapable))
		case *syntax.SglQuoted:
			text.WriteString(p.Value)
		case *syntax.DblQuoted:
			text.WriteString(s.parts(p.Parts, "$`\"\\"))
		case *syntax.ParamExp:
			text.WriteString(s.variable(p))
		default:
			text.WriteString(unknown)
		}
	}
	return text.String()
}

func unescape(text, escapable string) string {
	var plain strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (escapable == "" || strings.IndexByte(escapable, text[i+1]) >= 0) {
			i++
		}
		plain.WriteByte(text[i])
	}
	return plain.String()
}

func (s *script) variable(p *syntax.ParamExp) string {
	if p.Param == nil || p.Length || p.Excl {
		return unknown
	}
	switch value := s.lookup(p.Param.Value); {
	case s.expanded+len(value) > maxExpansion:
		s.err = envelope.Invalid.New("hook.syntax", "the command cannot be checked, because its variables hold more than 4 MiB; put long text in a file")
	case value != "":
		s.expanded += len(value)
		return value
	case p.Exp != nil && p.Exp.Word != nil && (p.Exp.Op == syntax.DefaultUnset || p.Exp.Op == syntax.DefaultUnsetOrNull):
		return s.text(p.Exp.Word)
	case p.Param.Value == "MOSAIC_HOME": // the agent's shell may have it, though the hook does not
		return s.Resolver.Host.ConfigDir()
	}
	return unknown
}

func (s *script) lookup(name string) string {
	if value, set := s.variables[name]; set {
		return value
	}
	return s.Resolver.Host.Getenv(name)
}

func (s *script) absolute(name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(s.dir, name)
}

// Package capability is mosaic's kernel. An operation is declared once, with
// [Define] or [DefineWrite]; its command, help, schemas, HTTP route, MCP tool and
// typed call all follow from that declaration.
//
// # Inputs
//
// An input is a struct. Embedded structs are flattened, and these tags describe
// each field:
//
//	json      its name on the wire; the flag is the same in kebab-case
//	role      target (judged by policy), argument (audit-safe) or input (private),
//	          then any of: positional; inferred (the caller's side may fill it in);
//	          commas (a list's flag also splits at commas)
//	help      one line for people and agents
//	flag      another name for the flag
//	default   the value when none is sent
//	validate  rules of github.com/go-playground/validator
//	prompt    a question that the command line asks, on a terminal, if it is missing
//
// A target or argument is a string, int, int64, bool, []string, time.Duration or
// time.Time, or a pointer to one where "not given" differs from zero. An input is a
// [Private], a redact.Secret, a list of [File], or any other type as a JSON document.
// The struct, and each that it embeds, may implement [Canonicalizer].
//
// # Outputs
//
// An output is a struct too, often a [List]. Its view tags say how a terminal shows
// it: column (in a list's table), flex (a column that shrinks to fit), block (long
// text, after the other fields) or "-" (hidden). See also [Texter].
package capability

package envelope

import "strings"

// CodeUnauthenticated is the code of a denial to a caller who is not signed in.
const CodeUnauthenticated = "identity.required"

// HTTPStatus is the status code that carries r. Uncertain is 424, which no client
// or proxy retries.
func (r Result[T]) HTTPStatus() int {
	code := CodeOf(r.Err())
	switch r.Status {
	case Succeeded:
		return 200
	case Invalid:
		return 400
	case Denied:
		if code == CodeUnauthenticated {
			return 401
		}
		return 403
	case Failed:
		return failureStatus(code)
	case Uncertain:
		return 424
	case Unavailable:
		return 503
	}
	return 500
}

func failureStatus(code string) int {
	switch code[strings.LastIndexByte(code, '.')+1:] {
	case "not_found":
		return 404
	case "conflict", "exists":
		return 409
	}
	return 422
}

// StreamType is the media type of a reply that reports progress: lines of
// {"progress": ...}, then the result. Its HTTP status is always 200.
const StreamType = "application/x-ndjson"

-- request is the whole request as JSON, in the given version. inputs is its private
-- input, sealed, and is emptied once the request has expired.
CREATE TABLE approvals (
    id         TEXT PRIMARY KEY,
    requester  TEXT NOT NULL,
    digest     TEXT NOT NULL,
    state      TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    version    INTEGER NOT NULL,
    request    TEXT NOT NULL,
    inputs     TEXT NOT NULL
);
CREATE INDEX approvals_by_requester ON approvals (requester, expires_at);
CREATE INDEX approvals_by_time ON approvals (created_at);
CREATE INDEX approvals_with_inputs ON approvals (expires_at) WHERE inputs <> '';

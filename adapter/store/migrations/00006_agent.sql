CREATE TABLE conversations (
    id            TEXT PRIMARY KEY,
    owner         TEXT NOT NULL,
    title         TEXT NOT NULL,
    provider      TEXT NOT NULL,
    model         TEXT NOT NULL,
    input_tokens  BIGINT NOT NULL,
    output_tokens BIGINT NOT NULL,
    length        BIGINT NOT NULL,
    -- How often someone has asked for a reply to stop.
    stops         BIGINT NOT NULL,
    created_at    BIGINT NOT NULL,
    updated_at    BIGINT NOT NULL
);
CREATE INDEX conversations_by_use ON conversations (owner, updated_at);

-- message is the whole message as JSON, in the given version.
CREATE TABLE chat_messages (
    conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    seq          BIGINT NOT NULL,
    version      INTEGER NOT NULL,
    message      TEXT NOT NULL,
    PRIMARY KEY (conversation, seq)
);

CREATE TABLE skills (
    id          TEXT PRIMARY KEY,
    name        TEXT NOT NULL UNIQUE,
    enabled     BOOLEAN NOT NULL,
    description TEXT NOT NULL,
    updated_at  BIGINT NOT NULL,
    content     TEXT NOT NULL
);

CREATE TABLE mcp_servers (
    name       TEXT PRIMARY KEY,
    url        TEXT NOT NULL,
    legacy     BOOLEAN NOT NULL,
    created_at BIGINT NOT NULL
);

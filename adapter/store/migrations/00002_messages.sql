-- The body comes last, so that a scan of the other columns does not read it.
CREATE TABLE messages (
    id           TEXT PRIMARY KEY,
    sender       TEXT NOT NULL,
    recipient    TEXT NOT NULL,
    sent_at      BIGINT NOT NULL,
    acknowledged BOOLEAN NOT NULL,
    subject      TEXT NOT NULL,
    reply_to     TEXT NOT NULL,
    correlation  TEXT NOT NULL,
    body         BYTEA NOT NULL
);
CREATE INDEX messages_by_time ON messages (recipient, sent_at, id);
CREATE INDEX messages_unread ON messages (recipient, sent_at, id) WHERE NOT acknowledged;

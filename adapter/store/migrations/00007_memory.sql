{{/* searchable indexes the words in a table's content. That column never changes. */}}
{{define "searchable"}}
CREATE VIRTUAL TABLE {{.}}_words USING fts5(content, content={{.}}, content_rowid=seq, tokenize='porter unicode61 remove_diacritics 2');
CREATE TRIGGER {{.}}_added AFTER INSERT ON {{.}} BEGIN
    INSERT INTO {{.}}_words (rowid, content) VALUES (new.seq, new.content);
END;
CREATE TRIGGER {{.}}_removed AFTER DELETE ON {{.}} BEGIN
    INSERT INTO {{.}}_words ({{.}}_words, rowid, content) VALUES ('delete', old.seq, old.content);
END;
{{end}}

CREATE TABLE preferences (
    owner      TEXT NOT NULL,
    key        TEXT NOT NULL,
    value      TEXT NOT NULL,
    updated_at BIGINT NOT NULL,
    PRIMARY KEY (owner, key)
);

{{if .Postgres}}CREATE EXTENSION IF NOT EXISTS vector;{{end}}

-- model is empty until there is an embedding. SQLite keeps that in pgvector's binary form.
CREATE TABLE insights (
    seq        {{.RowNumber}} PRIMARY KEY,
    id         TEXT NOT NULL UNIQUE,
    owner      TEXT NOT NULL,
    category   TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    model      TEXT NOT NULL,
    content    TEXT NOT NULL,
    embedding  {{if .Postgres}}vector(1536){{else}}BLOB{{end}}
);
CREATE INDEX insights_by_owner ON insights (owner, seq);
CREATE INDEX insights_by_model ON insights (owner, model);

CREATE TABLE agent_logs (
    seq        {{.RowNumber}} PRIMARY KEY,
    owner      TEXT NOT NULL,
    session    TEXT NOT NULL,
    level      TEXT NOT NULL,
    tier       TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    content    TEXT NOT NULL
);
CREATE INDEX agent_logs_by_owner ON agent_logs (owner, seq);
CREATE INDEX agent_logs_by_session ON agent_logs (session, seq);
CREATE INDEX agent_logs_by_level ON agent_logs (level, seq);
CREATE INDEX agent_logs_by_owner_and_level ON agent_logs (owner, level, seq);
CREATE INDEX agent_logs_by_age ON agent_logs (tier, created_at);

-- archive holds cold entries as a JSON list in the given version, compressed with gzip.
CREATE TABLE summarization_jobs (
    id         TEXT PRIMARY KEY,
    kind       TEXT NOT NULL,
    owner      TEXT NOT NULL,
    session    TEXT NOT NULL,
    entries    INTEGER NOT NULL,
    summary    TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    version    INTEGER NOT NULL,
    archive    BYTEA
);
CREATE INDEX summarization_jobs_by_owner ON summarization_jobs (owner, id);

{{if .Postgres}}
CREATE INDEX insights_by_meaning ON insights USING hnsw (embedding vector_cosine_ops);
{{/* English without its list of stop words, which SQLite lacks too: "not" and "down" matter in a log. */}}
CREATE TEXT SEARCH DICTIONARY mosaic (TEMPLATE = snowball, LANGUAGE = english);
CREATE TEXT SEARCH CONFIGURATION mosaic (COPY = english);
ALTER TEXT SEARCH CONFIGURATION mosaic ALTER MAPPING REPLACE english_stem WITH mosaic;
{{/* As on SQLite, Latin letters lose their accents, and no others do. The collation frees case and punctuation from the database's locale. */}}
CREATE FUNCTION folded(text) RETURNS text IMMUTABLE STRICT PARALLEL SAFE
    RETURN normalize(regexp_replace(normalize(lower($1 COLLATE pg_c_utf8), NFD), '([a-z])[\u0300-\u036f]+', '\1', 'g'), NFC);
{{/* Punctuation becomes spaces, since the parser would keep a path or an address as one word. */}}
ALTER TABLE insights ADD words tsvector GENERATED ALWAYS AS (to_tsvector('mosaic', regexp_replace(folded(content) COLLATE pg_c_utf8, '[[:punct:][:space:]]', ' ', 'g'))) STORED;
ALTER TABLE agent_logs ADD words tsvector GENERATED ALWAYS AS (to_tsvector('mosaic', regexp_replace(folded(content) COLLATE pg_c_utf8, '[[:punct:][:space:]]', ' ', 'g'))) STORED;
CREATE INDEX insights_by_words ON insights USING gin (words);
CREATE INDEX agent_logs_by_words ON agent_logs USING gin (words);
{{else}}
{{template "searchable" "insights"}}
{{template "searchable" "agent_logs"}}
{{end}}

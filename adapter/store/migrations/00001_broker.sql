-- Times are microseconds since 1970, in UTC.

CREATE TABLE settings (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

-- A number for each table that replicas keep in memory, raised by every change to it.
CREATE TABLE generations (
    name   TEXT PRIMARY KEY,
    number BIGINT NOT NULL
);

CREATE TABLE seats (
    name        TEXT PRIMARY KEY,
    lane        TEXT NOT NULL,
    disabled    BOOLEAN NOT NULL,
    system_name TEXT NOT NULL,
    created_at  BIGINT NOT NULL
);

-- seat is empty for a shared secret.
CREATE TABLE secrets (
    name       TEXT NOT NULL,
    seat       TEXT NOT NULL,
    url        TEXT NOT NULL,
    sealed     TEXT NOT NULL,
    updated_at BIGINT NOT NULL,
    PRIMARY KEY (name, seat)
);

CREATE TABLE policies (
    revision   INTEGER PRIMARY KEY,
    document   TEXT NOT NULL,
    author     TEXT NOT NULL,
    created_at BIGINT NOT NULL
);

CREATE TABLE operations (
    owner      TEXT NOT NULL,
    key        TEXT NOT NULL,
    digest     TEXT NOT NULL,
    state      TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    entry      TEXT NOT NULL,
    PRIMARY KEY (owner, key)
);
CREATE INDEX operations_by_digest ON operations (digest);
CREATE INDEX operations_by_time ON operations (owner, created_at);
CREATE INDEX operations_unresolved ON operations (owner, digest, created_at) WHERE state IN ('pending', 'uncertain');

-- The trail has no index of its own, so that a commit writes one page.
CREATE TABLE trail (
    seq    {{.RowNumber}} PRIMARY KEY,
    hash   TEXT NOT NULL,
    record TEXT NOT NULL
);

-- This follows from the trail, and is filled in batches.
CREATE TABLE trail_index (
    seq         {{.RowNumber}} PRIMARY KEY,
    at          BIGINT NOT NULL,
    actor       TEXT NOT NULL,
    capability  TEXT NOT NULL,
    status      TEXT NOT NULL,
    correlation TEXT NOT NULL
);
CREATE INDEX trail_by_time ON trail_index (at);
CREATE INDEX trail_by_actor ON trail_index (actor, at);
CREATE INDEX trail_by_capability ON trail_index (capability, at);
CREATE INDEX trail_by_correlation ON trail_index (correlation, at);
-- Other verdicts than success are few, and are what people search for.
CREATE INDEX trail_trouble ON trail_index (status, at) WHERE status NOT IN ('', 'succeeded');
CREATE INDEX trail_trouble_by_actor ON trail_index (actor, status, at) WHERE status NOT IN ('', 'succeeded');
CREATE INDEX trail_trouble_by_capability ON trail_index (capability, status, at) WHERE status NOT IN ('', 'succeeded');

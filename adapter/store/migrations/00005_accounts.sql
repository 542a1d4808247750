CREATE TABLE users (
    id             TEXT PRIMARY KEY,
    email          TEXT NOT NULL UNIQUE,
    name           TEXT NOT NULL,
    role           TEXT NOT NULL,
    email_verified BOOLEAN NOT NULL,
    banned         BOOLEAN NOT NULL,
    ban_reason     TEXT NOT NULL,
    created_at     BIGINT NOT NULL,
    updated_at     BIGINT NOT NULL
);
CREATE INDEX users_admins ON users (id) WHERE role = 'admin' AND NOT banned;

-- One row for each way into an account: a password, or an identity at a provider.
CREATE TABLE accounts (
    provider TEXT NOT NULL,
    subject  TEXT NOT NULL,
    user_id  TEXT NOT NULL REFERENCES users ON DELETE CASCADE,
    password TEXT NOT NULL,
    PRIMARY KEY (provider, subject)
);
CREATE INDEX accounts_by_user ON accounts (user_id);

-- Here and below, digest is the SHA-256 of a token, which is itself never stored.
CREATE TABLE sessions (
    digest     TEXT PRIMARY KEY,
    id         TEXT NOT NULL,
    user_id    TEXT NOT NULL REFERENCES users ON DELETE CASCADE,
    remembered BOOLEAN NOT NULL,
    ip_address TEXT NOT NULL,
    user_agent TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE INDEX sessions_by_user ON sessions (user_id);

-- user_id is empty for the link that makes the first admin.
CREATE TABLE verifications (
    user_id    TEXT NOT NULL,
    purpose    TEXT NOT NULL,
    digest     TEXT NOT NULL UNIQUE,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (user_id, purpose)
);

CREATE TABLE seat_tokens (
    digest     TEXT PRIMARY KEY,
    id         TEXT NOT NULL UNIQUE,
    seat       TEXT NOT NULL REFERENCES seats,
    created_at BIGINT NOT NULL
);

package statedb

// migrations defines the format of state.db. Only append to it: a released
// entry never changes. Every hook parses this schema, so it stays small.
func migrations() []string {
	return []string{`
CREATE TABLE tasks(id TEXT PRIMARY KEY, worktree TEXT NOT NULL, session TEXT NOT NULL, state TEXT NOT NULL,
  opened INTEGER NOT NULL, updated INTEGER NOT NULL, scope TEXT NOT NULL DEFAULT '', receipt TEXT NOT NULL DEFAULT '');
CREATE UNIQUE INDEX open_task ON tasks(session, worktree) WHERE state = 'open';
CREATE TABLE changes(task TEXT, path TEXT, origin TEXT, latest TEXT, certain INTEGER, at INTEGER, detail TEXT,
  PRIMARY KEY(task, path)) WITHOUT ROWID;
CREATE TABLE entries(task TEXT, kind TEXT, key TEXT, value TEXT, at INTEGER, PRIMARY KEY(task, kind, key)) WITHOUT ROWID;
CREATE TABLE notes(session TEXT, key TEXT, value TEXT, at INTEGER, PRIMARY KEY(session, key)) WITHOUT ROWID;
CREATE TABLE approvals(hash TEXT PRIMARY KEY, kind TEXT, subject TEXT, at INTEGER) WITHOUT ROWID;
CREATE TABLE runs(id INTEGER PRIMARY KEY, task TEXT, session TEXT, worktree TEXT, at INTEGER, snapshot TEXT, detail TEXT);
CREATE TABLE events(id INTEGER PRIMARY KEY, at INTEGER, session TEXT, task TEXT, kind TEXT, subject TEXT, text TEXT)`,
	}
}

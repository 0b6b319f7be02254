package report

import _ "embed"

//go:embed audit.html
var auditSource string

// An Audit is what the client's transcripts show about past sessions. The caller reads them.
type Audit struct {
	Summary, Coverage string
	Groups            []AuditGroup
}

// An AuditGroup is the newest findings of one kind, of Count in all.
type AuditGroup struct {
	Title    string
	Count    int
	Findings []AuditFinding
}

// An AuditFinding has the command that resumes its session.
type AuditFinding struct{ Date, Text, Resume string }

package task

// A CheckerResult says how far one of the project's own checkers got with a change.
type CheckerResult struct {
	// Name includes its folder, unless that is the root.
	Name   string `json:"name"`
	Result string `json:"result"`
	Note   string `json:"note"`
}

// The results of a checker. An incomplete one failed, or stopped at an older error.
const (
	CheckerRan        = "ran"
	CheckerPending    = "pending"
	CheckerIncomplete = "incomplete"
	CheckerUnapproved = "unapproved"
	CheckerMissing    = "missing"
)

func (c CheckerResult) String() string { return c.Name + ": " + c.Note }

// LeftGap reports whether the checker was meant to check the change, and has not.
func (c CheckerResult) LeftGap() bool {
	return c.Result == CheckerPending || c.Result == CheckerIncomplete
}

// checkerLines returns the lines of the checkers that left a gap, or of the others.
func (r *Receipt) checkerLines(gaps bool) (lines []string) {
	for _, checker := range r.Checkers {
		if checker.LeftGap() == gaps {
			lines = append(lines, checker.String())
		}
	}
	return lines
}

// CheckerGaps returns a line for each checker that was meant to check the change, and has not.
func (r *Receipt) CheckerGaps() []string { return r.checkerLines(true) }

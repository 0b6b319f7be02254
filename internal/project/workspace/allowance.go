package workspace

// An Allowance bounds the work that checks do while a tool call waits for them. It counts bytes to
// parse instead of time, so that a busy machine gives the same answers as an idle one.
// A nil Allowance has no limit.
type Allowance struct {
	left     int
	refusals int
}

// NewAllowance returns an allowance to parse that many bytes.
func NewAllowance(bytes int) *Allowance { return &Allowance{left: bytes} }

// Afford reports whether work that is worth parsing that many bytes may be done, and counts it.
func (a *Allowance) Afford(bytes int) bool {
	if a == nil {
		return true
	}
	if bytes > a.left {
		a.Refuse()
		return false
	}
	a.left -= bytes
	return true
}

// Spend counts work that has to be done whatever is left.
func (a *Allowance) Spend(bytes int) {
	if a != nil {
		a.left = max(a.left-bytes, 0)
	}
}

// Has reports whether that many bytes are left.
func (a *Allowance) Has(bytes int) bool { return a == nil || bytes <= a.left }

// Refuse records that some work was left for later.
func (a *Allowance) Refuse() {
	if a != nil {
		a.refusals++
	}
}

// Refusals counts how often work was left for later. An answer is complete if the count did not rise meanwhile.
func (a *Allowance) Refusals() int {
	if a == nil {
		return 0
	}
	return a.refusals
}

// Grant adds to what is left.
func (a *Allowance) Grant(bytes int) {
	if a != nil {
		a.left += bytes
	}
}

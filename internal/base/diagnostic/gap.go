package diagnostic

// A Gap is something that could not be measured or checked.
type Gap struct {
	// What is a clause such as "coverage of web", and Why says what kept it from being measured.
	What string `json:"what"`
	Why  string `json:"why"`

	// Remedy says what would make it possible, if anything would.
	Remedy string `json:"remedy,omitempty"`
}

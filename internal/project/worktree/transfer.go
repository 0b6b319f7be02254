package worktree

// MarshalBinary encodes a whole snapshot, for a process that cannot write the state folder.
func (s *Snapshot) MarshalBinary() ([]byte, error) { return s.encode(), nil }

// UnmarshalBinary reads what [Snapshot.MarshalBinary] wrote.
func (s *Snapshot) UnmarshalBinary(encoded []byte) error {
	decoded, err := decode(string(encoded))
	if err == nil {
		*s = *decoded
	}
	return err
}

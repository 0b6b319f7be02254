package tokenizer

import (
	"hash/maphash"
	"math/bits"
)

// A vocabulary numbers pieces in the order in which they are added. It is a hash table over one byte slice,
// which is far smaller than a map and gives the garbage collector no pointers to scan.
type vocabulary struct {
	text      []byte
	ends      []uint32
	slots     []int32 // a piece's number plus one; 0 is free
	seed      maphash.Seed
	maxLength int // in bytes
}

func (v *vocabulary) add(piece string) {
	v.text = append(v.text, piece...)
	v.ends = append(v.ends, uint32(len(v.text)))
	v.maxLength = max(v.maxLength, len(piece))
}

// seal builds the hash table that find needs. If two pieces are equal, the later one wins.
func (v *vocabulary) seal() {
	v.seed = maphash.MakeSeed()
	v.slots = make([]int32, 2<<bits.Len(uint(len(v.ends))))
	for n := range int32(len(v.ends)) {
		*v.slot(string(v.piece(n))) = n + 1
	}
}

func (v *vocabulary) find(piece string) (int32, bool) {
	n := *v.slot(piece)
	return n - 1, n != 0
}

// slot returns the slot that holds piece, or the free one where it belongs.
func (v *vocabulary) slot(piece string) *int32 {
	mask := uint64(len(v.slots) - 1)
	for i := maphash.String(v.seed, piece); ; i++ {
		slot := &v.slots[i&mask]
		if *slot == 0 || string(v.piece(*slot-1)) == piece {
			return slot
		}
	}
}

func (v *vocabulary) piece(n int32) []byte {
	if n == 0 {
		return v.text[:v.ends[0]]
	}
	return v.text[v.ends[n-1]:v.ends[n]]
}

package assembly

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strings"
)

// The metadata tables that are read.
const (
	tableTypeRef         = 0x01
	tableTypeDef         = 0x02
	tableField           = 0x04
	tableMethod          = 0x06
	tableInterfaceImpl   = 0x09
	tableMemberRef       = 0x0a
	tableCustomAttribute = 0x0c
	tableTypeSpec        = 0x1b
	tableNestedClass     = 0x29
)

// schema lists the columns of every table up to NestedClass (II.22), because each table's offset depends on the
// sizes of those before it. A column is "2" or "4" bytes, an index into the s(tring), g(uid) or b(lob) heap, or
// an upper-case letter for an index into the tables that [targets] returns.
const schema = "2sggg Rss 4ssTFM F 2sb M 422sbP P 22s DT Nsb 2Cb AKb Hb 2Sb 24D 4F b DE E 2sT DQ Q 2sb 2MV DOO s b 2WsU 4F 44 4 " +
	"422224bss 4 444 22224bssb 4Y 444Y 4sb 44ssI 44sI DD"

// targets lists the tables that an index may point into, in the order of its tag (II.24.2.6).
func targets(column byte) string {
	const kinds = "D\x02,F\x04,M\x06,P\x08,E\x14,Q\x17,U\x1a,Y\x23," +
		"R\x00\x1a\x23\x01,T\x02\x01\x1b,N\x02\x01\x1a\x06\x1b,C\x04\x08\x17,K\x3f\x3f\x06\x0a\x3f,H\x04\x08," +
		"S\x02\x06\x20,V\x14\x17,O\x06\x0a,W\x04\x06,I\x26\x23\x27"
	if column == 'A' {
		return "\x06\x04\x01\x02\x08\x09\x0a\x00\x0e\x17\x14\x11\x1a\x1b\x20\x23\x26\x27\x28\x2a\x2c\x2b"
	}
	for kind := range strings.SplitSeq(kinds, ",") {
		if kind[0] == column {
			return kind[1:]
		}
	}
	return ""
}

// metadata is one assembly's tables and heaps. Its methods panic on a damaged
// file, which Table.Add turns into an error.
type metadata struct {
	strings, blobs []byte
	counts         [64]int
	tables         [64]table
	outers         map[int]int
}

type table struct {
	data    []byte
	offsets []int // of each column, and of the row's end
}

func u16(data []byte, at int) int { return int(binary.LittleEndian.Uint16(data[at:])) }
func u32(data []byte, at int) int { return int(binary.LittleEndian.Uint32(data[at:])) }

// metadataRoot follows a PE image's headers (II.25).
func metadataRoot(image []byte) []byte {
	header := u32(image, 0x3c) + 4
	optional := header + 20
	sections := optional + u16(image, header+16)
	at := func(address int) []byte {
		for i := range u16(image, header+2) {
			section := image[sections+40*i:]
			if offset := address - u32(section, 12); offset >= 0 && offset < u32(section, 16) {
				return image[u32(section, 20)+offset:]
			}
		}
		return nil
	}
	const wideMagic, cliDirectory = 0x20b, 14
	directories := optional + 96
	if u16(image, optional) == wideMagic {
		directories += 16
	}
	return at(u32(at(u32(image, directories+8*cliDirectory)), 8))
}

func readMetadata(image []byte) *metadata {
	root := metadataRoot(image)
	m := &metadata{}
	var tables []byte
	at := 16 + u32(root, 12) + 4
	for range u16(root, at-2) {
		name, _, _ := bytes.Cut(root[at+8:], []byte{0})
		switch stream := root[u32(root, at):][:u32(root, at+4)]; string(name) {
		case "#~":
			tables = stream
		case "#Strings":
			m.strings = stream
		case "#Blob":
			m.blobs = stream
		}
		at += 8 + (len(name)+4)&^3
	}
	m.layOut(tables)
	return m
}

func (m *metadata) layOut(stream []byte) {
	at := 24
	for id := range m.counts {
		if binary.LittleEndian.Uint64(stream[8:])>>id&1 != 0 {
			m.counts[id] = u32(stream, at)
			at += 4
		}
	}
	for id, columns := range strings.Fields(schema) {
		offsets := []int{0}
		for i := range len(columns) {
			offsets = append(offsets, offsets[i]+m.width(columns[i], stream[6]))
		}
		size := offsets[len(columns)] * m.counts[id]
		m.tables[id] = table{stream[at : at+size], offsets}
		at += size
	}
}

func (m *metadata) width(column, wideHeaps byte) int {
	if heap := strings.IndexByte("sgb", column); heap >= 0 {
		return 2 << (wideHeaps >> heap & 1)
	}
	if column == '2' || column == '4' {
		return int(column - '0')
	}
	ids := targets(column)
	for i := range len(ids) {
		if m.counts[ids[i]] >= 1<<(16-bits.Len(uint(len(ids)-1))) {
			return 4
		}
	}
	return 2
}

// cell reads one value from a table. Rows are counted from 1, and columns from 0.
func (m *metadata) cell(id, row, column int) int {
	t := m.tables[id]
	at := (row-1)*t.offsets[len(t.offsets)-1] + t.offsets[column]
	if t.offsets[column+1]-t.offsets[column] == 2 {
		return u16(t.data, at)
	}
	return u32(t.data, at)
}

func (m *metadata) text(id, row, column int) string {
	text, _, _ := bytes.Cut(m.strings[m.cell(id, row, column):], []byte{0})
	return string(text)
}

func (m *metadata) blob(id, row, column int) *signature {
	s := &signature{m, m.blobs[m.cell(id, row, column):], false, 0}
	size := s.number()
	s.data = s.data[:size]
	return s
}

// span returns the range of rows, such as fields or methods, that a type owns in another table.
func (m *metadata) span(row, column, owned int) (first, end int) {
	if end = m.counts[owned] + 1; row < m.counts[tableTypeDef] {
		end = min(end, m.cell(tableTypeDef, row+1, column))
	}
	return m.cell(tableTypeDef, row, column), end
}

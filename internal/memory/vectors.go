package memory

import (
	"database/sql"
	"math"
	"slices"

	"chainguard/internal/base/sqlite"
)

// A Vector is a quantized embedding, with one signed byte for each dimension. Only its direction matters.
type Vector []byte

// Quantise converts values to a Vector with the same direction.
func Quantise(values []float32) Vector {
	largest := 1e-9
	for _, value := range values {
		largest = max(largest, math.Abs(float64(value)))
	}
	vector := make(Vector, len(values))
	for i, value := range values {
		vector[i] = byte(int8(math.Round(127 * float64(value) / largest)))
	}
	return vector
}

func (v Vector) dot(other Vector) float64 {
	if len(other) != len(v) {
		return 0
	}
	var sum int32
	for i, value := range v {
		sum += int32(int8(value)) * int32(int8(other[i]))
	}
	return float64(sum)
}

func (v Vector) length() float64 { return max(math.Sqrt(v.dot(v)), 1) }

// Unit returns the vector scaled to length 1.
func (v Vector) Unit() []float32 {
	values := make([]float32, len(v))
	length := v.length()
	for i, value := range v {
		values[i] = float32(float64(int8(value)) / length)
	}
	return values
}

// centroidOf returns a weighted mean of a source's vectors. The first, which describes the whole source, weighs most.
func centroidOf(vectors []Vector) Vector {
	sum := make([]float32, len(vectors[0]))
	for i, vector := range vectors {
		weight := float32(1)
		if i == 0 {
			weight = float32(math.Sqrt(float64(len(vectors))))
		}
		for j, value := range vector.Unit() {
			sum[j] += weight * value
		}
	}
	return Quantise(sum)
}

const modelFact = "model"

// UseModel records which model the index uses, and drops the vectors if they came from another.
func (x *Index) UseModel(id string) error {
	facts, err := x.Facts()
	if err != nil || facts.HasModel(id) {
		return err
	}
	return x.db.WriteNow(sqlite.Do("DELETE FROM centres"), sqlite.Do("DELETE FROM vectors"), setFact(modelFact, id), newGeneration())
}

// HasModel reports whether the index's vectors were computed by the given model.
func (f Facts) HasModel(id string) bool { return f[modelFact] == id }

// Unembedded returns some sources after the given ID that have no vectors.
func (x *Index) Unembedded(after int) (sources []Stored, err error) {
	err = x.eachStored(func(stored Stored) error {
		sources = append(sources, stored)
		return nil
	}, "id > ? AND id NOT IN (SELECT source FROM centres) ORDER BY id LIMIT 32", after)
	return sources, err
}

// SetVectors stores the vectors of a source's first documents. It does nothing if the source has since been replaced.
func (x *Index) SetVectors(source int, vectors []Vector) error {
	const ifLive = " SELECT source, ? FROM documents WHERE source = ?"
	return x.db.WriteNow(sqlite.Do("INSERT OR REPLACE INTO centres"+ifLive, []byte(centroidOf(vectors)), source),
		sqlite.Do("INSERT OR REPLACE INTO vectors"+ifLive, []byte(slices.Concat(vectors...)), source), newGeneration())
}

// Centroids holds one vector for each source. A search scans these, and reads the vectors
// of individual documents only for the nearest sources.
type Centroids map[int]centroid

type centroid struct {
	vector Vector
	length float64
	role   role
}

// Centroids reads all centroids from the table "centres". They stay valid until [Facts.Generation] changes.
func (x *Index) Centroids() (Centroids, error) {
	centroids := Centroids{}
	return centroids, x.db.Each(func(rows *sql.Rows) error {
		var source int
		var key string
		var vector []byte
		err := rows.Scan(&source, &key, &vector)
		centroids[source] = centroid{vector, Vector(vector).length(), roleOf(key)}
		return err
	}, "SELECT source, key, vector FROM centres JOIN sources ON id = source")
}

// compare sets the cosine similarity of each candidate and its documents to the query.
func (x *Index) compare(q Query, candidates map[int]*candidate, ids []int) error {
	length := q.Vector.length()
	return x.db.Each(func(rows *sql.Rows) error {
		var source int
		var all sql.RawBytes
		if err := rows.Scan(&source, &all); err != nil {
			return err
		}
		c, centroid := candidates[source], q.Centroids[source]
		c.embedded = true
		c.similarity = q.Vector.dot(centroid.vector) / length / max(centroid.length, 1)
		document := 0
		for vector := range slices.Chunk(Vector(all), len(q.Vector)) {
			c.document(document).similarity = q.Vector.dot(vector) / length / vector.length()
			document++
		}
		return nil
	}, "SELECT source, vectors FROM vectors WHERE source IN (SELECT value FROM json_each(?))", jsonList(ids))
}

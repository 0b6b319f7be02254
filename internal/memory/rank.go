package memory

import (
	"math"
	"math/bits"
	"time"

	"chainguard/internal/memory/terms"
)

// Weights are the weights of the ranking signals.
type Weights struct {
	// Passage weights the BM25 score of a source's best document, and File the BM25 score of its whole text.
	Passage, File float64

	// Structure weights matches in names, paths and definitions, and the file's role.
	Structure float64

	Meaning float64
	Recency float64
}

// DefaultWeights were tuned on the benchmark that docs/dev/benchmarks.md describes.
func DefaultWeights() Weights {
	return Weights{Passage: 0.5, File: 0.45, Structure: 1, Meaning: 1.2, Recency: 0.03}
}

// A source is a result only if it matches wordFloor of the question's words or has a similarity
// of similarityFloor, and if it reaches relativeFloor of the best score.
const (
	wordFloor       = 0.2
	similarityFloor = 0.33
	relativeFloor   = 0.2
)

// The parts of Weights.Structure.
const (
	nameBonus       = 0.2  // for words in a definition's name
	folderBonus     = 0.1  // for words in the folder's name
	titleBonus      = 0.25 // for words in the file's name
	titleShareBonus = 0.35 // added to titleBonus, in proportion to how much of the file's name matches
	fullTitleBonus  = 0.12 // for matching the file's whole name
	stubPenalty     = 0.3
)

// The parts of Weights.Meaning: the similarity of a source's best document, of its centroid and of its summary.
const (
	bestSimilarity     = 0.6
	centroidSimilarity = 0.25
	summarySimilarity  = 0.15
)

const recencyHalfLife = 14 * 24 * time.Hour

// A conceptSet has a bit for each concept of the question.
type conceptSet uint64

// A gain is a sum over concepts, in which only the best-matching form of each concept counts.
type gain struct {
	sum, latest float64
	concepts    conceptSet
}

// add records one match. All values of one concept must be added before those of the next.
func (g *gain) add(concept int, value float64) {
	if bit := conceptSet(1) << concept; g.concepts&bit == 0 {
		g.concepts, g.latest = g.concepts|bit, 0
	}
	if value > g.latest {
		g.sum, g.latest = g.sum+value-g.latest, value
	}
}

// A candidate is a source on the shortlist.
type candidate struct {
	source int
	size   int // number of documents
	hit    Hit

	text, title, folder gain
	documents           []passage

	embedded   bool
	similarity float64
}

// A passage holds the scores of one document of a candidate.
type passage struct {
	text, name, symbol gain
	similarity, score  float64
}

func (c *candidate) document(index int) *passage {
	if missing := index + 1 - len(c.documents); missing > 0 {
		c.documents = append(c.documents, make([]passage, missing)...)
	}
	return &c.documents[index]
}

type ranker struct {
	*question
	weights Weights
	roles   [roles]float64
	now     time.Time
}

func (r *ranker) roleWeight(of role) float64 {
	return 1 + r.weights.Structure*(r.roles[of%roles]-1)
}

// roughScores gives every source a quick lexical score, without decoding its documents.
func (r *ranker) roughScores(live []bool) []float32 {
	scores := make([]float32, len(live))
	latest := make([]float32, len(live))
	for _, c := range r.concepts {
		if len(c.lists) > 0 {
			clear(latest)
		}
		for _, l := range c.lists {
			weight := c.weight * l.weight
			for source, posting := range postingsIn(l.postings) {
				if source >= len(live) || !live[source] {
					continue
				}
				strength := 0.2 + float64(posting[1])*(1.0/255)
				if posting[0]&inTitle != 0 || c.kind == symbolName {
					strength += 0.6
				}
				if posting[0]&inAName != 0 {
					strength += 0.3
				}
				if value := float32(weight * strength * r.roleWeight(role(posting[0]&roleMask))); value > latest[source] {
					scores[source] = scores[source] + value - latest[source]
					latest[source] = value
				}
			}
		}
	}
	return scores
}

// nearest scores every source by the similarity of its centroid to the query.
func (r *ranker) nearest(query Query, live []bool) []float32 {
	if len(query.Vector) == 0 {
		return nil
	}
	scores := make([]float32, len(live))
	for source, centroid := range query.Centroids {
		if source < len(live) && live[source] {
			scores[source] = float32(query.Vector.dot(centroid.vector) / centroid.length * math.Sqrt(r.roleWeight(centroid.role)))
		}
	}
	return scores
}

// tally adds up the matches of each candidate and its documents.
func (r *ranker) tally(candidates map[int]*candidate, sources int) {
	listed := make([]bool, sources)
	for source := range candidates {
		listed[source] = true
	}
	for i, c := range r.concepts {
		for _, l := range c.lists {
			for source, posting := range postingsIn(l.postings) {
				if source < sources && listed[source] {
					candidates[source].count(i, c.kind, c.weight*l.weight, posting)
				}
			}
		}
	}
}

func (c *candidate) count(concept int, kind conceptKind, weight float64, posting []byte) {
	if kind == symbolName {
		for document, strength := range documentsIn(posting) {
			c.document(document).symbol.add(concept, weight*float64(strength)/255)
		}
		return
	}
	c.text.add(concept, weight*float64(posting[1])/255)
	if posting[0]&inTitle != 0 {
		c.title.add(concept, weight)
	} else if posting[0]&inFolder != 0 {
		c.folder.add(concept, weight)
	}
	for document, strength := range documentsIn(posting) {
		p := c.document(document)
		p.text.add(concept, weight*float64(strength)/255)
		if rank := strength & nameMask; rank != 0 {
			p.name.add(concept, weight*float64(rank)/nameMask)
		}
	}
}

// score scores a candidate, and reports whether it is good enough to be a result.
func (r *ranker) score(c *candidate) bool {
	w := r.weights
	var top passage
	var words, similarity float64
	for i := range c.documents {
		p := &c.documents[i]
		lexical := w.Passage*p.text.sum + w.Structure*(nameBonus*p.name.sum+p.symbol.sum)
		if lexical >= words {
			top, words = *p, lexical
		}
		similarity = max(similarity, p.similarity)
		// A specific place in the file is more useful than document 0, which describes the whole file.
		if p.score = lexical + w.Meaning*p.similarity/4; i == 0 {
			p.score *= 0.7
		}
	}
	score := words + w.File*c.text.sum + w.Structure*(r.titleScore(c)+folderBonus*c.folder.sum)
	if c.embedded {
		score += w.Meaning * (bestSimilarity*similarity + centroidSimilarity*c.similarity + summarySimilarity*c.documents[0].similarity)
	} else {
		// A source that is not embedded yet gets an estimate, or it would rank below all embedded ones.
		score += w.Meaning * min(score, 1) / 2
	}
	age := max(r.now.Sub(time.UnixMilli(c.hit.changed)), 0)
	// Age is counted in whole days, so that the order in which a checkout wrote its files has no effect.
	score += w.Recency * math.Exp2(-float64(age.Truncate(24*time.Hour))/float64(recencyHalfLife))
	if IsFile(c.hit.key) {
		// A file with many definitions is more likely to be the answer than a stub or a list of imports.
		score *= 1 - w.Structure*stubPenalty/math.Sqrt(float64(max(c.size, 1)))
	}
	c.hit.Score = score * r.roleWeight(roleOf(c.hit.key))
	c.hit.confident, c.hit.coverage = r.judge(c, top)
	return c.hit.confident || r.share(c.text.concepts) >= wordFloor || top.symbol.sum > 0 || similarity >= similarityFloor
}

// titleScore rewards the question's words in a file's name, most if they are all of it.
func (r *ranker) titleScore(c *candidate) float64 {
	if c.title.sum == 0 {
		return 0
	}
	title, _ := titleOf(c.hit.Path)
	asked, all := 0.0, 0.0
	for _, word := range terms.Words(title) {
		if !terms.IsKeyword(word) {
			continue
		}
		stem := terms.Stem(word)
		closest := 0.0
		for _, concept := range r.concepts {
			closest = max(closest, concept.match(stem))
		}
		asked, all = asked+closest, all+1
	}
	whole := asked / max(all, 1)
	return c.title.sum*(titleBonus+titleShareBonus*whole) + fullTitleBonus*whole*whole
}

// share returns the fraction of the question's weight that the words in a set account for.
func (r *ranker) share(set conceptSet) (share float64) {
	for i, c := range r.concepts {
		if set&(1<<i) != 0 && c.kind <= fillerWord {
			share += c.weight
		}
	}
	return share
}

func (r *ranker) conceptsWhere(keep func(*concept) bool) (set conceptSet) {
	for i, c := range r.concepts {
		if keep(c) {
			set |= 1 << i
		}
	}
	return set
}

// With fewer sources than this, most words do not occur at all and two rarely occur
// together by chance, so a smaller share of the question has to match.
const fewSources = 15

// judge reports whether a match is unlikely to be a coincidence, and how much of the subject it covers. Nearly every English
// word occurs in some comment, so it mostly requires the question to match the name of a definition or a file.
func (r *ranker) judge(c *candidate, top passage) (confident bool, coverage float64) {
	subject := r.conceptsWhere(func(c *concept) bool { return c.kind == subjectWord })
	needed := 1.0
	if r.aboutCode {
		// A filler word such as "task" counts as a subject if the file is named after it.
		subject |= c.title.concepts & r.conceptsWhere(func(c *concept) bool { return c.kind == fillerWord && !terms.IsCue(c.term) })
		needed = 0.5
	}
	if r.sources < fewSources {
		needed = 0.5
	}
	count := func(set conceptSet) int { return bits.OnesCount64(uint64(set & subject)) }
	names := top.name.concepts | c.title.concepts
	near := top.text.concepts | c.title.concepts | c.folder.concepts
	// Chinese text around English names yields many character pairs that occur in no file.
	// They must not outweigh the names.
	foreign := r.conceptsWhere(func(c *concept) bool { return len(c.lists) == 0 && terms.IsUnspaced(c.term) })
	coverage = r.share(near&subject) / max(r.share(subject&^foreign), 1e-9)
	covered := coverage / needed
	switch {
	case top.symbol.concepts&r.conceptsWhere(func(c *concept) bool { return c.looksLikeCode }) != 0:
		confident = true
	case count(near) < 2:
		confident = count(near) == 1 && (count(c.title.concepts) == 1 || top.symbol.sum > 0) && (r.aboutCode || count(subject) == 1)
	case count(names) == 0:
		confident = (count(near) >= 3 && covered >= 0.7) || (!IsFile(c.hit.key) && covered >= 0.5)
	case count(names) == 1:
		confident = covered >= 0.45 || count(near) >= 5
	default:
		confident = covered >= 0.2 || count(near) >= 4
	}
	return confident, coverage
}

package languages

import (
	"strings"
	"sync"
)

// lookupTables speed up the questions that are asked about every path in a project.
type lookupTables struct {
	byExtension                   map[string]*Language
	locks, dependencyDirs, caches patternSet
}

var (
	tables     lookupTables
	tablesOnce sync.Once
)

// lookups builds the tables on first use, so that start-up does no work.
func lookups() *lookupTables {
	tablesOnce.Do(func() {
		tables.byExtension = map[string]*Language{}
		for _, language := range All {
			for _, extension := range language.Extensions {
				tables.byExtension[extension] = language
			}
			for _, manifest := range language.Manifests {
				tables.locks.add(manifest.Locks)
			}
			tables.dependencyDirs.add(language.DependencyDirs)
			tables.caches.add(language.Caches)
		}
	})
	return &tables
}

// A patternSet holds patterns for [Match].
type patternSet struct {
	exact map[string]bool
	wild  []string
}

func (s *patternSet) add(patterns []string) {
	if s.exact == nil {
		s.exact = map[string]bool{}
	}
	for _, pattern := range patterns {
		if strings.Contains(pattern, "*") {
			s.wild = append(s.wild, pattern)
		} else {
			s.exact[pattern] = true
		}
	}
}

func (s *patternSet) has(name string) bool { return s.exact[name] || matchAny(s.wild, name) }

//go:build linux

package main

import (
	"fmt"
	"strings"
	"sync"
)

// A fact is one thing that the store holds, such as "card" and its title.
type fact string

func factOf(kind string, parts ...string) fact { return fact(kind + " " + strings.Join(parts, " ")) }

// A ledger is what the agents were led to believe, and what went wrong before their eyes.
type ledger struct {
	mutex sync.Mutex

	// promised holds the acknowledged writes.
	promised map[fact]bool

	// unseen holds the changes whose own hooks were killed or had no room. To
	// other sessions they look like a user's edit during a command.
	unseen map[fact]bool

	faults []string
	counts map[string]int
}

func newLedger() ledger {
	return ledger{promised: map[fact]bool{}, unseen: map[fact]bool{}, counts: map[string]int{}}
}

func (l *ledger) locked(change func()) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	change()
}

func (l *ledger) promise(f fact)    { l.locked(func() { l.promised[f] = true }) }
func (l *ledger) supersede(f fact)  { l.locked(func() { delete(l.promised, f) }) }
func (l *ledger) wentUnseen(f fact) { l.locked(func() { l.unseen[f] = true }) }
func (l *ledger) count(what string) { l.locked(func() { l.counts[what]++ }) }

func (l *ledger) fault(format string, args ...any) {
	l.locked(func() { l.faults = append(l.faults, fmt.Sprintf(format, args...)) })
}

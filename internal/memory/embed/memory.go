package embed

/*
#include <stdlib.h>

#if defined(__GLIBC__)
#include <malloc.h>
static void trim_heap(void) { malloc_trim(0); }
#elif defined(__APPLE__)
#include <malloc/malloc.h>
static void trim_heap(void) { malloc_zone_pressure_relief(NULL, 0); }
#elif defined(_WIN32)
#include <malloc.h>
static void trim_heap(void) { _heapmin(); }
#else
static void trim_heap(void) {}
#endif

static void fix_thresholds(void) {
#if defined(__GLIBC__)
	mallopt(M_MMAP_THRESHOLD, 128 << 10);
	mallopt(M_TRIM_THRESHOLD, 512 << 10);
#endif
}
*/
import "C"

import "runtime/debug"

// returnMemory hands freed memory back to the system. Both Go and the C
// allocator would otherwise keep it for later.
func returnMemory() {
	debug.FreeOSMemory()
	C.trim_heap()
}

// keepHeapReturnable stops glibc from raising its thresholds when large blocks are freed. Otherwise
// each thread's heap would keep up to 64 MB that malloc_trim cannot release.
func keepHeapReturnable() { C.fix_thresholds() }

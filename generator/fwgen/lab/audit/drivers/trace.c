/* Writes a summary of each call's course to the file trace-N, for traces.py to read.
 *
 * The call stops after each stretch of code in the file `stretches`, and elsewhere after each
 * instruction. The summary has a digest of the order of the stops. For each place it has a digest
 * of each register's values there, since only a decoder knows which of them are addresses.
 */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "step.h"

enum { GENERAL_REGISTERS = 16, TRAP_FLAG = 0x100, BREAKPOINT = 0xCC, PAGE = 4096, NO_STRETCH = -1 };
enum { MAX_STOPS = 1 << 24, MAX_SITES = 1 << 20, SLOTS = 2 * MAX_SITES, MAX_STRETCHES = 1 << 22 };

/* In Linux's order. */
typedef struct {
    uint64_t general[GENERAL_REGISTERS];
    uint8_t *rip;
    uint64_t flags;
} registers;

/* Places count from stepped_call. The two successors may be the same. */
typedef struct {
    int32_t start, successors[2];
} stretch;

typedef struct {
    uint64_t digests[GENERAL_REGISTERS];
    const uint8_t *rip;
    int64_t stretch;
    uint8_t code[16];
} site;

static struct { uint64_t stops, path, is_cut_short; } summary;

static stretch stretches[MAX_STRETCHES];
static size_t stretch_count;
static const stretch *running; /* its successors have breakpoints in place of these bytes: */
static uint8_t displaced[2];

static site sites[MAX_SITES];
static size_t site_count;
static uint32_t site_in_slot[SLOTS]; /* a hash table; what earlier calls left counts as empty */
static uint32_t slot_of_site[MAX_SITES];

static uint8_t *code_at(int32_t place) {
    return (uint8_t *)((uintptr_t)stepped_call + place); /* NOLINT(performance-no-int-to-ptr) */
}

/* Where the system keeps code read-only, there are none, and every instruction is stepped. */
static void read_stretches(const function *callee) {
    FILE *file = fopen("stretches", "rb");
    const size_t count = file ? fread(stretches, sizeof(stretch), MAX_STRETCHES, file) : 0;
    if (!file || fclose(file) || count == 0) {
        fail(callee, "cannot read the stretches");
    }
    int32_t first = 0;
    int32_t last = 0;
    for (size_t i = 0; i < 2 * count; i++) {
        const int32_t place = stretches[i >> 1].successors[i & 1];
        first = place < first ? place : first;
        last = place > last ? place : last;
    }
    uint8_t *start = code_at(first) - ((uintptr_t)code_at(first) & (PAGE - 1));
    const size_t size = (size_t)(code_at(last) - start) + 1;
    /* NOLINTNEXTLINE(clang-analyzer-security.MmapWriteExec): breakpoints go into running code */
    stretch_count = mprotect(start, size, PROT_READ | PROT_WRITE | PROT_EXEC) == 0 ? count : 0;
}

static int64_t stretch_at(const uint8_t *rip) {
    size_t low = 0;
    for (size_t high = stretch_count; low < high;) {
        const size_t middle = (low + high) >> 1;
        if ((uintptr_t)code_at(stretches[middle].start) < (uintptr_t)rip) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < stretch_count && code_at(stretches[low].start) == rip ? (int64_t)low : NO_STRETCH;
}

static site *site_at(const uint8_t *rip) {
    for (uint32_t slot = (uintptr_t)rip & (SLOTS - 1);; slot = (slot + 1) & (SLOTS - 1)) {
        const uint32_t number = site_in_slot[slot];
        if (number >= site_count || slot_of_site[number] != slot) {
            /* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): on_stop ends a full trace */
            site *added = &sites[site_count];
            *added = (site){.rip = rip, .stretch = stretch_at(rip)};
            memcpy(added->code, rip, sizeof added->code);
            slot_of_site[site_count] = slot;
            site_in_slot[slot] = (uint32_t)site_count++;
            return added;
        }
        if (sites[number].rip == rip) {
            return &sites[number];
        }
    }
}

static uint64_t digest_with(uint64_t digest, uint64_t word) {
    digest = (digest ^ word) * 0x9E3779B97F4A7C15U;
    return (digest ^ digest >> 32) + 1;
}

static const site *record(const registers *now) {
    summary.stops++;
    summary.path = digest_with(summary.path, (uintptr_t)now->rip);
    site *here = site_at(now->rip);
    for (int i = 0; i < GENERAL_REGISTERS; i++) {
        here->digests[i] = digest_with(here->digests[i], now->general[i]);
    }
    return here;
}

static void start_stretch(registers *now, const stretch *next) {
    running = next;
    for (int i = 0; i < 2; i++) {
        displaced[i] = *code_at(next->successors[i]);
        *code_at(next->successors[i]) = BREAKPOINT;
    }
    now->flags &= ~(uint64_t)TRAP_FLAG;
}

static void end_stretch(registers *now) {
    for (int i = 1; i >= 0; i--) {
        *code_at(running->successors[i]) = displaced[i];
    }
    running = NULL;
    now->rip--;
    now->flags |= TRAP_FLAG;
}

static void on_stop(int number, siginfo_t *info, void *context) {
    (void)number;
    (void)info;
    void *saved = &((ucontext_t *)context)->uc_mcontext;
    registers now;
    memcpy(&now, saved, sizeof now);
    if (running) {
        end_stretch(&now);
    }
    if (summary.stops == MAX_STOPS || site_count >= MAX_SITES) {
        summary.is_cut_short = 1;
        now.flags &= ~(uint64_t)TRAP_FLAG;
    }
    if (now.flags & TRAP_FLAG) {
        const site *here = record(&now);
        if (here->stretch != NO_STRETCH) {
            start_stretch(&now, &stretches[here->stretch]);
        }
    }
    memcpy(saved, &now, sizeof now);
}

uint32_t observe(const function *callee, value *values) {
    static int calls;
    if (calls == 0) {
        read_stretches(callee);
    }
    memset(&summary, 0, sizeof summary);
    site_count = 0;
    const uint32_t result = step_through(callee, values, on_stop);
    if (summary.stops == 0) {
        fail(callee, "it never stopped");
    }
    char name[32];
    snprintf(name, sizeof name, "trace-%d", calls++);
    FILE *file = fopen(name, "wb");
    if (!file || fwrite(&summary, sizeof summary, 1, file) != 1 ||
        fwrite(sites, sizeof sites[0], site_count, file) != site_count || fclose(file)) {
        perror(name);
        fail(callee, "cannot write the trace");
    }
    return result;
}

/* Makes each call from many threads at once, each with outputs of its own. */
#include <pthread.h>
#include <string.h>

#include "calls.h"

enum { THREADS = 8 };

typedef struct {
    _Alignas(ALIGNMENT) uint8_t outputs[MAX_ARGUMENTS][MAX_BYTES];
    value values[MAX_ARGUMENTS];
    const function *callee;
    pthread_t thread;
    uint32_t result;
} worker;

static worker workers[THREADS];
static pthread_barrier_t start;

static void *work(void *state) {
    worker *self = state;
    pthread_barrier_wait(&start);
    self->result = self->callee->call(self->values);
    return NULL;
}

static void launch(worker *self, const function *callee, const value *values) {
    self->callee = callee;
    for (int i = 0; i < callee->count; i++) {
        self->values[i] = values[i];
        if (callee->arguments[i].written) {
            self->values[i].buffer = memcpy(self->outputs[i], values[i].buffer, values[i].size);
        }
    }
    if (pthread_create(&self->thread, NULL, work, self) != 0) {
        fail(callee, "cannot start a thread");
    }
}

static int agrees(const worker *self, const value *values, uint32_t result) {
    int same = self->result == result;
    for (int i = 0; i < self->callee->count; i++) {
        /* Which part of a workspace is used depends on its alignment. */
        const size_t size = self->callee->arguments[i].type == WORKSPACE ? 0 : values[i].size;
        same &= memcmp(self->values[i].buffer, values[i].buffer, size) == 0;
    }
    return same;
}

uint32_t observe(const function *callee, value *values) {
    pthread_barrier_init(&start, NULL, THREADS);
    for (int i = 0; i < THREADS; i++) {
        launch(&workers[i], callee, values);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(workers[i].thread, NULL);
    }
    pthread_barrier_destroy(&start);
    const uint32_t result = callee->call(values);
    for (int i = 0; i < THREADS; i++) {
        if (!agrees(&workers[i], values, result)) {
            fail(callee, "the threads disagree");
        }
    }
    return result;
}

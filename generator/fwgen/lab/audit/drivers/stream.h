/* The generator that every case passes: it gives the case's bytes, and fails when they run out. */
#ifndef AUDIT_STREAM_H
#define AUDIT_STREAM_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    const uint8_t *bytes;
    size_t size;
} stream;

/* Each thread reads the stream from its start. */
extern _Thread_local size_t stream_position;

/* An fw_rng's fill. Its state is a stream. */
int read_stream(void *state, uint8_t *out, size_t size);

/* The same, but each request starts again. For masks, of which each target takes its own amount. */
int reread_stream(void *state, uint8_t *out, size_t size);

#endif

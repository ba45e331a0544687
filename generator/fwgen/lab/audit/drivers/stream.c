#include "stream.h"

#include <string.h>

_Thread_local size_t stream_position;

int read_stream(void *state, uint8_t *out, size_t size) {
    const stream *source = state;
    if (size > source->size - stream_position) {
        return -1;
    }
    memcpy(out, source->bytes + stream_position, size);
    stream_position += size;
    return 0;
}

int reread_stream(void *state, uint8_t *out, size_t size) {
    const stream *source = state;
    if (size > source->size) {
        return -1;
    }
    memcpy(out, source->bytes, size);
    return 0;
}

#include "read/relay.h"

#include <stdlib.h>
#include <string.h>

#ifndef BATCH_WORDS /* the fuzzer's are tiny */
#define BATCH_WORDS (1 << 17)
#endif

enum { HEAD_WORDS = sizeof(record) / sizeof(size_t) };

static size_t words_of(const record *r) {
    return HEAD_WORDS + r->fields + 1 + r->start[r->fields] / sizeof(size_t) + 1;
}

static void *drain(void *user) {
    const relay *self = user;
    const batch b = self->draining;
    const record_handler handler = self->handler;
    void *const receiver = self->user;
    for (size_t at = 0; at < b.length;) {
        record r;
        memcpy(&r, b.words + at, sizeof r);
        r.start = b.words + at + HEAD_WORDS;
        r.bytes = (char *)(r.start + r.fields + 1);
        handler(receiver, &r);
        at += words_of(&r);
    }
    return NULL;
}

static void pass_on(relay *self, bool in_background) {
    if (self->running)
        pthread_join(self->thread, NULL);
    const batch drained = self->draining;
    self->draining = self->filling;
    self->filling = (batch){drained.words, 0, drained.capacity};
    self->running = in_background && pthread_create(&self->thread, NULL, drain, self) == 0;
    if (!self->running)
        drain(self);
}

void relay_take(void *user, const record *r) {
    relay *self = user;
    batch *b = &self->filling;
    const size_t end = b->length + words_of(r);
    if (end > b->capacity) {
        b->capacity = BATCH_WORDS + words_of(r);
        b->words = resized(b->words, b->capacity, sizeof *b->words);
    }
    size_t *start = b->words + b->length + HEAD_WORDS;
    memcpy(b->words + b->length, r, sizeof *r);
    memcpy(start, r->start, (r->fields + 1) * sizeof *start);
    memcpy(start + r->fields + 1, r->bytes, r->start[r->fields]);
    b->length = end;
    if (b->length >= BATCH_WORDS)
        pass_on(self, true);
}

void relay_finish(relay *self) {
    pass_on(self, false);
    free(self->filling.words);
    free(self->draining.words);
}

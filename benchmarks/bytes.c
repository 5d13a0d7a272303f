/* Life on one byte to a cell, row after row, as a student would write it. It prints cells a second.
 *
 *   cc -O3 -march=native -pthread bytes.c -o bytes && ./bytes SIDE GENERATIONS THREADS
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static long side, generations, threads;
static unsigned char *grid[2]; /* with a ring of dead cells */
static pthread_barrier_t barrier;

static void row(const unsigned char *restrict old, unsigned char *restrict new, long cols) {
    const unsigned char *up = old - cols - 2, *down = old + cols + 2;
    for (long c = 1; c <= cols; c++) {
        unsigned char nine = up[c - 1] + up[c] + up[c + 1] + old[c - 1] + old[c] + old[c + 1];
        nine += down[c - 1] + down[c] + down[c + 1];
        new[c] = (nine == 3) | ((nine == 4) & old[c]);
    }
}

static void *work(void *id) {
    long me = (long)id;
    for (long g = 0; g < generations; g++) {
        for (long r = 1 + side * me / threads; r <= side * (me + 1) / threads; r++)
            row(grid[g % 2] + r * (side + 2), grid[!(g % 2)] + r * (side + 2), side);
        pthread_barrier_wait(&barrier);
    }
    return NULL;
}

int main(int argc, char **argv) {
    if (argc != 4) return 2;
    side = atol(argv[1]), generations = atol(argv[2]), threads = atol(argv[3]);
    for (int k = 0; k < 2; k++) {
        grid[k] = calloc(side + 2, side + 2);
        for (long r = 1; r <= side; r++)
            for (long c = 1; c <= side; c++) grid[k][r * (side + 2) + c] = (r * r + c * c * c) % 7 < 3;
    }
    pthread_t ids[threads];
    pthread_barrier_init(&barrier, NULL, threads);
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (long k = 0; k < threads; k++) pthread_create(ids + k, NULL, work, (void *)k);
    for (long k = 0; k < threads; k++) pthread_join(ids[k], NULL);
    clock_gettime(CLOCK_MONOTONIC, &end);
    printf("%g\n", side * side * generations / (end.tv_sec - start.tv_sec + (end.tv_nsec - start.tv_nsec) / 1e9));
}

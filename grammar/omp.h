// OpenMP's host functions, for a program whose parallel regions run on one thread.
#pragma once
#pragma GCC system_header

#include <sched.h>
#include <sys/sysinfo.h>
#include <sys/time.h>

typedef enum omp_sched_t { omp_sched_static = 1, omp_sched_dynamic, omp_sched_guided, omp_sched_auto } omp_sched_t;

static inline int omp_get_thread_num(void) { return 0; }
static inline int omp_get_num_threads(void) { return 1; }
static inline int omp_get_max_threads(void) { return 1; }
static inline int omp_get_thread_limit(void) { return 1; }
static inline int omp_get_team_num(void) { return 0; }
static inline int omp_get_num_teams(void) { return 1; }
static inline int omp_get_num_procs(void) { return get_nprocs(); }
static inline int omp_in_parallel(void) { return 0; }
static inline int omp_get_active_level(void) { return 0; }
static inline int omp_get_max_active_levels(void) { return 1; }
static inline int omp_get_dynamic(void) { return 0; }
static inline int omp_get_nested(void) { return 0; }
static inline int omp_get_num_devices(void) { return 0; }
static inline int omp_get_default_device(void) { return 0; }
static inline int omp_get_initial_device(void) { return 0; }
static inline int omp_is_initial_device(void) { return 1; }

// With a limit of one thread, these requests change nothing.
static inline void omp_set_num_threads(int count) {}
static inline void omp_set_dynamic(int on) {}
static inline void omp_set_nested(int on) {}
static inline void omp_set_max_active_levels(int count) {}
static inline void omp_set_schedule(omp_sched_t kind, int chunk) {}

static inline double omp_get_wtick(void) { return 1e-6; }
static inline double omp_get_wtime(void) {
  struct timeval now;
  gettimeofday(&now, 0);
  return now.tv_sec + now.tv_usec * 1e-6;
}

// Locks are real, since the program may have threads of its own.
typedef struct omp_lock_t { int held; } omp_lock_t;

static inline void omp_init_lock(omp_lock_t* lock) { lock->held = 0; }
static inline void omp_destroy_lock(omp_lock_t* lock) {}
static inline int omp_test_lock(omp_lock_t* lock) { return !__atomic_exchange_n(&lock->held, 1, __ATOMIC_ACQUIRE); }
static inline void omp_unset_lock(omp_lock_t* lock) { __atomic_store_n(&lock->held, 0, __ATOMIC_RELEASE); }
static inline void omp_set_lock(omp_lock_t* lock) {
  while (!omp_test_lock(lock)) sched_yield();
}

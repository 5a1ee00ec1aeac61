/* What threads need to share a job without locks. */
#pragma once

#define fetch_add(counter) __atomic_fetch_add(counter, 1, __ATOMIC_ACQ_REL)
#define acquire(counter) __atomic_load_n(counter, __ATOMIC_ACQUIRE)
#define claim(counter, value) __sync_bool_compare_and_swap(counter, value, (value) + 1)

#ifdef _WIN32
__declspec(dllimport) int __stdcall SwitchToThread(void);
#define yield_processor SwitchToThread
#else
#include <sched.h>
#define yield_processor sched_yield
#endif

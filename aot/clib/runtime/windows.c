#include "system.h"

enum { FOREVER = -1, STANDARD_ERROR = -12, ALL_GROUPS = 0xffff, RESERVE_STACK = 0x10000 };

void InitializeSRWLock(mutex_t *);
uint8_t TryAcquireSRWLockExclusive(mutex_t *);
void AcquireSRWLockExclusive(mutex_t *);
void ReleaseSRWLockExclusive(mutex_t *);
void InitializeConditionVariable(condition_t *);
int SleepConditionVariableSRW(condition_t *, mutex_t *, uint32_t, uint32_t);
void WakeConditionVariable(condition_t *);
void WakeAllConditionVariable(condition_t *);
thread_t CreateThread(void *, size_t, void *(*)(void *), void *, uint32_t, uint32_t *);
uint32_t WaitForSingleObject(thread_t, uint32_t);
int CloseHandle(thread_t);
int SwitchToThread(void);
uint32_t GetActiveProcessorCount(uint32_t);
int QueryPerformanceCounter(int64_t *);
int QueryPerformanceFrequency(int64_t *);
void *GetStdHandle(uint32_t);
int WriteFile(void *, const void *, uint32_t, uint32_t *, void *);

void lux_mutex_init(mutex_t *m) { InitializeSRWLock(m); }
bool lux_try_lock(mutex_t *m) { return TryAcquireSRWLockExclusive(m); }
void lux_lock(mutex_t *m) { AcquireSRWLockExclusive(m); }
void lux_unlock(mutex_t *m) { ReleaseSRWLockExclusive(m); }
void lux_condition_init(condition_t *c) { InitializeConditionVariable(c); }
void lux_wait(condition_t *c, mutex_t *m) { SleepConditionVariableSRW(c, m, FOREVER, 0); }
void lux_wake_one(condition_t *c) { WakeConditionVariable(c); }
void lux_wake_all(condition_t *c) { WakeAllConditionVariable(c); }
void lux_yield(void) { SwitchToThread(); }
void lux_on_fork(void (*before)(void), void (*parent)(void), void (*child)(void)) {}
int lux_processors(void) { return (int)GetActiveProcessorCount(ALL_GROUPS); }
void lux_prefer_huge_pages(void *memory, size_t bytes) {}

bool lux_spawn(thread_t *t, void *(*main)(void *)) {
    *t = CreateThread(NULL, STACK_BYTES, main, NULL, RESERVE_STACK, NULL);
    return *t != NULL;
}

void lux_join(thread_t t) {
    WaitForSingleObject(t, FOREVER);
    CloseHandle(t);
}

int64_t lux_microseconds(void) {
    int64_t ticks, rate;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&rate);
    return ticks / rate * 1000000 + ticks % rate * 1000000 / rate;
}

void lux_write_error(const char *text, size_t bytes) {
    uint32_t written;
    WriteFile(GetStdHandle(STANDARD_ERROR), text, (uint32_t)bytes, &written, NULL);
}

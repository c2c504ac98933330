// The program's end of the protocol in ascinterp/host/process.py. It sends a request, then obeys commands until one
// returns a value. Kept apart from the program so that POSIX names do not collide with the user's.
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "crash.h"
#include "link.h"

namespace ascinterp {
namespace {
enum Command : uint64_t { RETURN, READ, WRITE, MAP, UNMAP, PROTECT };

int channel = -1;
pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
thread_local int site = -1;

// ascinterp/host/poison.py chooses the word, and finds it again in what is copied to the device.
void* poison(void* memory, size_t size)
{
    const uint32_t word = ASC_POISON;
    if (char* bytes = static_cast<char*>(memory)) {
        for (size_t done = 0; done < size / 4 * 4; done += 4) {
            memcpy(bytes + done, &word, 4);
        }
        memcpy(bytes + size / 4 * 4, &word, size % 4);
    }
    return memory;
}

template <typename Move>
void transfer(Move move, void* data, size_t size)
{
    for (char* next = static_cast<char*>(data); size > 0;) {
        const ssize_t done = move(channel, next, size < (1 << 30) ? size : 1 << 30);
        if (done > 0) {
            next += done;
            size -= done;
        } else if (done < 0 && errno == EFAULT) {
            raise(SIGSEGV);  // the program passed a bad pointer
        } else if (done == 0 || errno != EINTR) {
            _exit(1);  // ascinterp has gone
        }
    }
}

// Runs before the program's own static constructors, which may call ACL.
__attribute__((constructor(101))) void start()
{
    int report = -1;
    const char* link = getenv("ASCINTERP_LINK");
    if (link == nullptr || sscanf(link, "%d %d", &channel, &report) != 2) {
        fputs("This program's kernels are interpreted: start it with `ascinterp run`.\n", stderr);
        _exit(2);
    }
    unsetenv("ASCINTERP_LINK");
    fcntl(channel, F_SETFD, FD_CLOEXEC);
    fcntl(report, F_SETFD, FD_CLOEXEC);
    setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
    reportCrashesTo(report);
}
}

void at(int place) { site = place; }

const char* askFact(const char* key)
{
    const int caller = site;  // the question may stand among the arguments of an ACL call
    const uint64_t text = request("askFact", {uint64_t(key), strlen(key)});
    site = caller;
    return reinterpret_cast<const char*>(text);
}

uint64_t fact(const char* key) { return strtoull(askFact(key), nullptr, 10); }

void notModelled(const char* what) { request("notModelled", {uint64_t(what), strlen(what)}); }

uint64_t request(const char* name, const uint64_t (&words)[WORDS])
{
    struct {
        char name[40];
        int64_t site;
        uint64_t words[WORDS];
    } message = {{}, site, {}};
    strncpy(message.name, name, sizeof message.name - 1);
    memcpy(message.words, words, sizeof words);
    site = -1;

    fflush(stdout);  // keeps the program's output in order with its kernels'
    pthread_mutex_lock(&turn);
    transfer(write, &message, sizeof message);
    for (;;) {
        struct {
            Command command;
            void* address;
            uint64_t size, option;
        } next;
        transfer(read, &next, sizeof next);
        switch (next.command) {
        case READ:
            transfer(write, next.address, next.size);
            break;
        case WRITE:
            transfer(read, next.address, next.size);
            break;
        case MAP:
            next.address = mmap(nullptr, next.size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
            next.address = next.address == MAP_FAILED ? nullptr : next.address;
            poison(next.address, next.option ? next.size : 0);
            transfer(write, &next.address, sizeof next.address);
            break;
        case UNMAP:
            munmap(next.address, next.size);
            break;
        case PROTECT:
            mprotect(next.address, next.size, next.option);
            break;
        case RETURN:
            pthread_mutex_unlock(&turn);
            return next.size;
        }
    }
}
}

// What `malloc` and `new` give is poisoned too, where the C library lets a program stand in front of its allocator.
#ifdef __has_feature
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer) || __has_feature(memory_sanitizer)
#define ASC_SANITIZED
#endif
#endif
#if defined(__GLIBC__) && !defined(ASC_SANITIZED) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
extern "C" void* __libc_malloc(size_t size);
extern "C" __attribute__((weak)) void* malloc(size_t size) noexcept
{
    constexpr size_t MOST = 256 << 20;  // a program may reserve far more than it touches
    return ascinterp::poison(__libc_malloc(size), size < MOST ? size : MOST);
}
#endif

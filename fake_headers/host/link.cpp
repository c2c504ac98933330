// The program's end of the protocol in ascinterp/host/process.py. It sends a request, then obeys commands until one
// returns a value. Kept apart from the program so that POSIX names do not collide with the user's.
#include <cxxabi.h>
#include <dlfcn.h>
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
#include <exception>
#include <typeinfo>
#if __has_include(<execinfo.h>)
#include <execinfo.h>
#else
static int backtrace(void**, int) { return 0; }
#endif

#include "link.h"

namespace ascinterp {
namespace {
enum Command : uint64_t { RETURN, READ, WRITE, MAP, UNMAP, PROTECT };

int channel = -1, crashReport = -1;
pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
thread_local int site = -1;
char uncaught[1024];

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

// Writes the address at fault and the call stack on one line, then the exception if there was one.
void onCrash(int number, siginfo_t* info, void*)
{
    alarm(5);  // these calls may block on a lock that the program held when it crashed
    void* frames[48];
    Dl_info self = {};
    dladdr(reinterpret_cast<void*>(&onCrash), &self);
    dprintf(crashReport, "%d %zu", number, reinterpret_cast<size_t>(info->si_addr));
    for (int i = 0, count = backtrace(frames, 48); i < count; ++i) {
        dprintf(crashReport, " %td", static_cast<char*>(frames[i]) - static_cast<char*>(self.dli_fbase));
    }
    dprintf(crashReport, "\n%s", uncaught);
    fflush(stdout);
    _exit(128 + number);
}

void onTerminate()
{
    if (const std::type_info* type = abi::__cxa_current_exception_type()) {
        const char* name = demangle(type->name());
        try {
            throw;
        } catch (const std::exception& error) {
            snprintf(uncaught, sizeof uncaught, "%s: %s", name, error.what());
        } catch (...) {
            snprintf(uncaught, sizeof uncaught, "%s", name);
        }
    }
    abort();
}

// Runs before the program's own static constructors, which may call ACL.
__attribute__((constructor(101))) void start()
{
    const char* link = getenv("ASCINTERP_LINK");
    if (link == nullptr || sscanf(link, "%d %d", &channel, &crashReport) != 2) {
        fputs("This program's kernels are interpreted: start it with `ascinterp run`.\n", stderr);
        _exit(2);
    }
    unsetenv("ASCINTERP_LINK");
    fcntl(channel, F_SETFD, FD_CLOEXEC);
    fcntl(crashReport, F_SETFD, FD_CLOEXEC);
    setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
    std::set_terminate(onTerminate);

    static char spareStack[1 << 17];  // for a stack overflow
    stack_t stack = {};
    stack.ss_sp = spareStack;
    stack.ss_size = sizeof spareStack;
    sigaltstack(&stack, nullptr);
    struct sigaction action = {};
    action.sa_sigaction = onCrash;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND;
    const int fatal[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT};
    for (int number : fatal) {
        sigaction(number, &action, nullptr);
    }
}
}

void at(int place) { site = place; }

char* demangle(const char* name)
{
    name += *name == '*';  // GCC's mark for internal linkage
    char* readable = abi::__cxa_demangle(name, nullptr, nullptr, nullptr);
    return readable ? readable : strdup(name);
}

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

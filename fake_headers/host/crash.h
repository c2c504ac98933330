// Reports a crash for ascinterp/host/crashes.py to explain. Only one source of a program includes this.
#pragma once
#include <cxxabi.h>
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <exception>
#include <typeinfo>
#if __has_include(<execinfo.h>)
#include <execinfo.h>
#else
static int backtrace(void**, int) { return 0; }
#endif

namespace ascinterp {
char* demangle(const char* name)
{
    name += *name == '*';  // GCC's mark for internal linkage
    char* readable = abi::__cxa_demangle(name, nullptr, nullptr, nullptr);
    return readable ? readable : strdup(name);
}

namespace {
int crashReport = -1;
char uncaught[1024];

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

void reportSignal(int number)
{
    struct sigaction action = {};
    action.sa_sigaction = onCrash;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND;
    sigaction(number, &action, nullptr);
}

void reportCrashesTo(int file)
{
    crashReport = file;
    std::set_terminate(onTerminate);
    static char spareStack[1 << 17];  // for a stack overflow
    stack_t stack = {};
    stack.ss_sp = spareStack;
    stack.ss_size = sizeof spareStack;
    sigaltstack(&stack, nullptr);
    const int fatal[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT};
    for (int number : fatal) {
        reportSignal(number);
    }
}
}
}

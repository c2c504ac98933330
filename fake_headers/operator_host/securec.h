// The bounds-checked C functions.
#pragma once

typedef int errno_t;
#define EOK 0
#define EINVAL_AND_RESET 150
#define ERANGE_AND_RESET 162
#define SECUREC_MEM_MAX_LEN 0x7fffffffUL
#define SECUREC_STRING_MAX_LEN 0x7fffffffUL

inline errno_t memset_s(void* target, size_t room, int byte, size_t count)
{
    if (room == 0 || room > SECUREC_MEM_MAX_LEN) return ERANGE;
    if (target == nullptr) return EINVAL;
    memset(target, byte, count < room ? count : room);
    return count > room ? ERANGE_AND_RESET : EOK;
}

inline errno_t memmove_s(void* target, size_t room, const void* source, size_t count)
{
    if (room == 0 || room > SECUREC_MEM_MAX_LEN) return ERANGE;
    if (target == nullptr) return EINVAL;
    if (source == nullptr || count > room) {
        memset(target, 0, room);
        return source ? ERANGE_AND_RESET : EINVAL_AND_RESET;
    }
    memmove(target, source, count);
    return EOK;
}

inline errno_t memcpy_s(void* target, size_t room, const void* source, size_t count)
{
    return memmove_s(target, room, source, count);
}

inline errno_t strncpy_s(char* target, size_t room, const char* source, size_t count)
{
    if (target == nullptr || source == nullptr) return EINVAL;
    const size_t length = strnlen(source, count);
    if (length >= room) return ERANGE;
    memcpy(target, source, length);
    target[length] = 0;
    return EOK;
}

inline errno_t strncat_s(char* target, size_t room, const char* source, size_t count)
{
    if (target == nullptr) return EINVAL;
    const size_t used = strnlen(target, room);
    return strncpy_s(target + used, room - used, source, count);
}

inline errno_t strcpy_s(char* target, size_t room, const char* source) { return strncpy_s(target, room, source, room); }
inline errno_t strcat_s(char* target, size_t room, const char* source) { return strncat_s(target, room, source, room); }

inline int vsnprintf_s(char* target, size_t room, size_t count, const char* format, va_list values)
{
    const size_t size = count < room ? count + 1 : room;
    const int length = vsnprintf(target, size, format, values);
    return size_t(length) < size ? length : -1;
}

inline int vsprintf_s(char* target, size_t room, const char* format, va_list values)
{
    return vsnprintf_s(target, room, room, format, values);
}

inline int snprintf_s(char* target, size_t room, size_t count, const char* format, ...)
{
    va_list values;
    va_start(values, format);
    const int length = vsnprintf_s(target, room, count, format, values);
    va_end(values);
    return length;
}

template <typename... Values> int sprintf_s(char* target, size_t room, const char* format, Values... values)
{
    return snprintf_s(target, room, room, format, values...);
}
#define sscanf_s sscanf

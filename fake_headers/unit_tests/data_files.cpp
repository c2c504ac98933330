// The two helpers that a repository links into all its kernel tests. A test's own definitions replace them.
#include <stdio.h>
#include <string>

__attribute__((weak)) bool ReadFile(const std::string& path, size_t& size, void* buffer, size_t room)
{
    FILE* file = fopen(path.c_str(), "rb");
    if (file == nullptr) {
        fprintf(stderr, "ReadFile failed: there is no file %s\n", path.c_str());
        return false;
    }
    fseek(file, 0, SEEK_END);
    const size_t length = ftell(file);
    rewind(file);
    const bool isRead = length > 0 && length <= room && fread(buffer, 1, length, file) == length;
    fclose(file);
    if (isRead) {
        size = length;
    } else {
        printf("ReadFile failed: %s has %zu bytes, and its buffer %zu\n", path.c_str(), length, room);
    }
    return isRead;
}

__attribute__((weak)) bool WriteFile(const std::string& path, const void* buffer, size_t size)
{
    FILE* file = buffer ? fopen(path.c_str(), "wb") : nullptr;
    const bool isWritten = file && fwrite(buffer, 1, size, file) == size;
    if (file == nullptr || fclose(file) != 0 || !isWritten) {
        printf("WriteFile failed: cannot write %s\n", path.c_str());
        return false;
    }
    return true;
}

// Enough of the host's library for the code around a launch to compile, so that it instantiates its kernel.
#pragma once

namespace std {
template <typename T>
struct vector {
    vector();
    vector(size_t count, const T& value = T());
    vector(initializer_list<T> items);
    size_t size() const;
    bool empty() const;
    T* data() const;
    T* begin() const;
    T* end() const;
    T& operator[](size_t index) const;
    void push_back(const T& item);
    void resize(size_t count);
};

struct string {
    string();
    string(const char* text);
    const char* c_str() const;
    size_t size() const;
};
}

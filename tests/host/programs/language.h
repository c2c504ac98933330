#pragma once
#define LAUNCH(kernel, ...) kernel<<<1, 0, nullptr>>>(__VA_ARGS__)

template <int N>
__global__ __vector__ void in_header(__gm__ int64_t* out) { *out = N; }

template <int N>
void LaunchFromHeader(int64_t* out) { return in_header<N><<<1, 0, nullptr>>>(out); }
